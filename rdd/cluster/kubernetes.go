package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"os"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/cluster/internal/kube"
)

const (
	// The Pods that gosql makes know their own name, and a driver's also its UID.
	podVariable, podUIDVariable = "GOSQL_POD", "GOSQL_POD_UID"
	// restartPatience is how long the container of a lost executor has to exit by itself.
	restartPatience = 10 * time.Second
)

// A kubernetesLauncher runs executors as the Pods of a Job. Unlike a Deployment, a Job can end: an executor
// that loses its driver fails and is restarted, and if it then finds no driver it succeeds. Kubernetes
// deletes the finished Job with its Pods and Secret, so even a driver that was killed leaves nothing.
type kubernetesLauncher struct {
	*kubernetes
	client *kube.Client
	app    *application
	name   string
}

func (k *kubernetes) launcher() (launcher, error) {
	client, err := k.connect()
	return &kubernetesLauncher{kubernetes: k, client: client}, err
}

func (l *kubernetesLauncher) route() string {
	return net.JoinHostPort(l.server.Hostname(), cmp.Or(l.server.Port(), "443"))
}

func (l *kubernetesLauncher) start(a *application) error {
	name := objectName(a.driver.AppName)
	job, err := l.job(a, name)
	if err != nil {
		return err
	}
	owner, err := l.client.Create(a.running, kube.Jobs, job)
	if err != nil {
		return l.failure("cannot create the executors' Job", err)
	}
	l.app, l.name = a, name
	if _, err := l.client.Create(a.running, kube.Secrets, secretObject(name, owner, map[string][]byte{"secret": []byte(a.secret)})); err != nil {
		return l.failure("cannot create the executors' Secret", err)
	}
	go l.watch()
	return nil
}

func (l *kubernetesLauncher) job(a *application, name string) (kube.Object, error) {
	pod, container, err := l.pod(l.executor, name, l.cores, l.memory)
	if err != nil {
		return nil, err
	}
	spec := kube.Child(pod, "spec")
	spec["restartPolicy"] = "OnFailure"
	if spec["serviceAccountName"] == nil && spec["automountServiceAccountToken"] == nil {
		spec["automountServiceAccountToken"] = false
	}
	task := a.assignment("$(" + podVariable + ")")
	task.SecretFile, task.FailToRestart = secretFolder+roleExecutor+"/secret", true
	container["args"] = []string{roleExecutor}
	kube.Append(container, "env", fieldVariable(podVariable, "metadata.name"), kube.Object{"name": assignmentVariable, "value": task.String()})
	metadata := kube.Object{"name": name}
	if uid := os.Getenv(podUIDVariable); uid != "" { // the driver runs in the same image
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		container["command"] = []string{program}
		metadata["ownerReferences"] = []any{kube.Owner("v1", "Pod", os.Getenv(podVariable), uid)}
	}
	return kube.Object{"metadata": metadata, "spec": kube.Object{
		"parallelism": l.instances, "backoffLimit": math.MaxInt32, "ttlSecondsAfterFinished": 10, "template": pod,
	}}, nil
}

// watch reports Pods that fail, for as long as no executor has joined.
func (l *kubernetesLauncher) watch() {
	for sleep(l.app.running, time.Second) && l.app.count().joined == 0 {
		if explanation, failing := l.inspect(); failing {
			l.app.falseStart(sqlerr.New(classLaunch, "the executors of %s cannot start: %s", l.master, explanation), 1)
		}
	}
}

// inspect describes one of the Pods, a failing one if there is any, and reports whether all are failing.
func (l *kubernetesLauncher) inspect() (explanation string, failing bool) {
	pods, err := l.client.Labelled(l.app.running, applicationLabel, l.name)
	if err != nil {
		return err.Error(), false
	}
	if len(pods) == 0 {
		return fmt.Sprintf("There is no Pod. kubectl -n %s get events tells why.", l.client.Namespace), false
	}
	shown, failing := pods[0], true
	for _, pod := range pods {
		failing = failing && pod.Failing()
		if pod.Failing() {
			shown = pod
		}
	}
	var log tail
	_ = l.client.Log(l.app.running, shown, 20, &log) // one that never ran has none
	return strings.TrimSpace(fmt.Sprintf("Pod %s is %s\n%s", shown.Metadata.Name, shown, &log)), failing
}

func (l *kubernetesLauncher) explain() string {
	explanation, _ := l.inspect()
	return explanation
}

// replace deletes a Pod whose executor is stopped, or on a node that is lost. Any other is restarted in place.
func (l *kubernetesLauncher) replace(name string) {
	before, err := l.client.Pod(l.app.running, name)
	if err != nil || !sleep(l.app.running, restartPatience) {
		return
	}
	after, err := l.client.Pod(l.app.running, name)
	if err == nil && after.Main().State.Running != nil && after.Main().RestartCount == before.Main().RestartCount && !l.app.hasExecutor(name) {
		_ = l.client.Delete(l.app.running, kube.Pods, name) // the application goes on with one fewer
	}
}

func (l *kubernetesLauncher) stop() error {
	if l.name == "" {
		return nil
	}
	return l.failure("cannot delete the executors' Job", l.client.Delete(context.Background(), kube.Jobs, l.name))
}
