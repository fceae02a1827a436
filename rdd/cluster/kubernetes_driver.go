package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/cluster/internal/kube"
)

// submit runs a driver as a Pod, which stays for its status and its log until it is killed.
// All that may be secret is in a Secret that belongs to the Pod.
func (k *kubernetes) submit(ctx context.Context, job Job) (id string, err error) {
	program := strings.TrimPrefix(job.Program, "local://")
	if program != "" && !path.IsAbs(program) {
		return "", sqlerr.New(sqlerr.Unsupported, "Kubernetes cannot ship the program %s", job.Program).
			WithHint("Put it in the image, and give its path there, such as /program.")
	}
	client, err := k.connect()
	if err != nil {
		return "", err
	}
	name := objectName(job.AppName) + "-" + roleDriver
	pod, container, err := k.pod(k.driver, name, k.driverCores, k.driverMemory)
	if err != nil {
		return "", err
	}
	kube.Child(pod, "metadata")["name"] = name
	spec := kube.Child(pod, "spec")
	spec["restartPolicy"] = "Never"
	if spec["serviceAccountName"] == nil {
		spec["serviceAccountName"] = "gosql"
	}
	if program != "" {
		container["command"] = literals(program)
	}
	container["args"] = literals(job.Args...)
	if container["workingDir"] == nil {
		container["workingDir"] = secretFolder + roleDriver // read-only, so nothing is written where it would be lost
	}

	files := map[string][]byte{}
	maps.Copy(files, job.Files)
	for _, file := range slices.Sorted(maps.Keys(job.Files)) {
		container["args"] = append(container["args"].([]string), "-f", path.Join(secretFolder+roleDriver, file))
	}
	job.Master = "k8s://" + k.innerServer
	job.Settings = without(job.Settings, keyContext, keyNamespace, templateKey(roleExecutor), keysKubernetes+"driver.", keysKubernetes+"authenticate.driver.")
	if k.executor.template != nil {
		files["executor.yaml"] = k.executor.template
		job.Settings[templateKey(roleExecutor)] = path.Join(secretFolder+roleDriver, "executor.yaml")
	}
	kube.Append(container, "env", fieldVariable(podVariable, "metadata.name"), fieldVariable(podUIDVariable, "metadata.uid"))
	for variable, value := range job.driverEnvironment() {
		files[variable] = []byte(value)
		kube.Append(container, "env", kube.Object{"name": variable, "valueFrom": kube.Object{"secretKeyRef": kube.Object{"name": name, "key": variable}}})
	}

	owner, err := client.Create(ctx, kube.Pods, pod)
	if err != nil {
		return "", k.failure("cannot create the driver's Pod, whose service account deploy/rbac.yaml makes", err)
	}
	if _, err := client.Create(ctx, kube.Secrets, secretObject(name, owner, files)); err != nil {
		return "", k.failure("cannot create the driver's Secret", errors.Join(err, client.Delete(context.WithoutCancel(ctx), kube.Pods, name)))
	}
	return client.Namespace + ":" + name, nil
}

// literals keeps Kubernetes from replacing $(NAME) in the words of a command.
func literals(words ...string) []string {
	escaped := make([]string, len(words))
	for i, word := range words {
		escaped[i] = strings.ReplaceAll(word, "$", "$$")
	}
	return escaped
}

func (k *kubernetes) control(ctx context.Context, action Action, id string, out io.Writer) error {
	client, err := k.connect()
	if err != nil {
		return err
	}
	name := id
	if namespace, rest, ok := strings.Cut(id, ":"); ok {
		client.Namespace = cmp.Or(namespace, client.Namespace)
		name = rest
	}
	pod, err := client.Pod(ctx, name)
	if errors.Is(err, kube.ErrNotFound) || err == nil && pod.Metadata.Labels[roleLabel] != roleDriver {
		return sqlerr.New("APPLICATION_NOT_FOUND", "%s has no driver %s", k.master, id)
	}
	switch {
	case err != nil:
	case action == Status:
		_, err = fmt.Fprintln(out, pod)
	case action == Logs:
		err = client.Log(ctx, pod, 0, out)
	case action == Kill:
		err = client.Delete(ctx, kube.Pods, name)
	}
	return k.failure(string(action)+" of "+id, err)
}
