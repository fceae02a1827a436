package cluster

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/redact"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/cluster/internal/kube"
)

const (
	keysKubernetes = "spark.kubernetes."
	keyImage       = keysKubernetes + "container.image"
	keyNamespace   = keysKubernetes + "namespace"
	keyContext     = keysKubernetes + "context"

	// Each Pod is labelled with its role, and the name of its application.
	roleLabel, applicationLabel = "gosql/role", "gosql/application"
	roleDriver, roleExecutor    = "driver", "executor"
	// secretFolder, with the role added, is where a Pod's Secret is mounted.
	secretFolder = "/gosql-"
)

// kubernetes is a cluster of that kind, and the settings for it.
type kubernetes struct {
	*settings
	server                         *url.URL
	contextName, namespace         string
	image, pullPolicy, pullSecrets string
	executor, driver               podSettings
	// innerServer is the server as a driver in a Pod reaches it.
	innerServer string
}

// podSettings are those that each role has for itself.
type podSettings struct {
	role, serviceAccount, requestedCores string
	// template is the text of a Pod, to which gosql adds its own fields.
	template []byte
}

func newKubernetes(s *settings, r *reader) (manager, error) {
	address := strings.TrimPrefix(s.master, "k8s://")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	server, err := url.Parse(address)
	if err != nil || server.Scheme != "https" || server.Host == "" || server.User != nil {
		return nil, sqlerr.New("INVALID_MASTER", "master %q is not k8s://https://HOST:PORT", redact.Text(s.master)).WithHint("kubectl cluster-info prints the address.")
	}
	k := &kubernetes{
		settings: s, server: server, contextName: r.text(keyContext), namespace: r.text(keyNamespace),
		image: r.text(keyImage), pullPolicy: r.text(keyImage + ".pullPolicy"), pullSecrets: r.text(keyImage + ".pullSecrets"),
		executor: readPodSettings(r, roleExecutor),
	}
	if s.submitted {
		k.driver = readPodSettings(r, roleDriver)
		k.innerServer = cmp.Or(r.text(keysKubernetes+"driver.master"), "https://kubernetes.default.svc")
	}
	return k, nil
}

func templateKey(role string) string {
	return keysKubernetes + role + ".podTemplateFile"
}

func readPodSettings(r *reader, role string) podSettings {
	p := podSettings{
		role:           role,
		serviceAccount: r.text(keysKubernetes + "authenticate." + role + ".serviceAccountName"),
		requestedCores: r.text(keysKubernetes + role + ".request.cores"),
	}
	r.read(templateKey(role), func(path string) (err error) {
		if p.template, err = os.ReadFile(path); err != nil {
			return err
		}
		pod, err := kube.Parse(p.template)
		if _, ok := pod["spec"].(kube.Object); err == nil && !ok {
			return errors.New("it is not a Pod with a spec")
		}
		return err
	})
	return p
}

func (k *kubernetes) connect() (*kube.Client, error) {
	client, err := kube.Connect(k.server.String(), k.contextName, k.namespace)
	return client, k.failure("cannot connect", err)
}

// failure names what err, unless it is nil, kept from being done.
func (k *kubernetes) failure(what string, err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New(classLaunch, "%s: %s: %w", k.master, what, err)
}

// objectName returns a new name, which Kubernetes accepts, for the objects of an application.
func objectName(appName string) string {
	stem := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(appName), "-")
	return cmp.Or(strings.Trim(stem[:min(len(stem), 32)], "-"), "gosql") + "-" + strings.ToLower(rand.Text()[:8])
}

// pod returns a Pod that mounts the Secret of a name, and the container in it that runs the program.
func (k *kubernetes) pod(p podSettings, name string, cores int, memory int64) (pod, container kube.Object, err error) {
	if k.image == "" {
		return nil, nil, sqlerr.New("INVALID_CONF_VALUE", "Kubernetes needs %s: an image whose entry point is this very program", keyImage).
			WithHint("deploy/Dockerfile makes one.")
	}
	template, err := kube.Parse(p.template)
	if err != nil {
		return nil, nil, err
	}
	spec := kube.Child(template, "spec")
	labels := kube.Child(template, "metadata", "labels")
	labels[roleLabel], labels[applicationLabel] = p.role, name
	if p.serviceAccount != "" {
		spec["serviceAccountName"] = p.serviceAccount
	}
	for secret := range strings.FieldsFuncSeq(k.pullSecrets, func(r rune) bool { return r == ',' || r == ' ' }) {
		kube.Append(spec, "imagePullSecrets", kube.Object{"name": secret})
	}
	if len(kube.List(spec, "containers")) == 0 {
		kube.Append(spec, "containers", kube.Object{})
	}
	container, ok := kube.List(spec, "containers")[0].(kube.Object)
	if !ok {
		return nil, nil, sqlerr.New("INVALID_CONF_VALUE", "the first container of %s is not an object", templateKey(p.role))
	}
	container["name"], container["image"] = p.role, k.image
	if k.pullPolicy != "" {
		container["imagePullPolicy"] = k.pullPolicy
	}
	requests := kube.Child(container, "resources", "requests")
	requests["cpu"], requests["memory"] = cmp.Or(p.requestedCores, strconv.Itoa(cores)), strconv.FormatInt(memory, 10)
	kube.Child(container, "resources", "limits")["memory"] = requests["memory"]
	mount := func(path string, volume kube.Object) {
		kube.Append(spec, "volumes", volume)
		kube.Append(container, "volumeMounts", kube.Object{"name": volume["name"], "mountPath": path})
	}
	mount(secretFolder+p.role, kube.Object{"name": "gosql-secret", "secret": kube.Object{"secretName": name}})
	if !slices.ContainsFunc(kube.List(container, "volumeMounts"), isTemporaryFolder) {
		mount("/tmp", kube.Object{"name": "gosql-scratch", "emptyDir": kube.Object{}})
	}
	return kube.Object{"metadata": template["metadata"], "spec": spec}, container, nil
}

func isTemporaryFolder(mount any) bool {
	object, _ := mount.(kube.Object)
	return object["mountPath"] == "/tmp"
}

// fieldVariable returns an environment variable that holds a field of its own Pod.
func fieldVariable(name, field string) kube.Object {
	return kube.Object{"name": name, "valueFrom": kube.Object{"fieldRef": kube.Object{"fieldPath": field}}}
}

func secretObject(name string, owner kube.Object, files map[string][]byte) kube.Object {
	return kube.Object{"metadata": kube.Object{"name": name, "ownerReferences": []any{owner}}, "immutable": true, "data": files}
}
