package kube

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// An Object is JSON to send.
type Object = map[string]any

// Parse reads an object from YAML or JSON.
func Parse(text []byte) (Object, error) {
	object := Object{}
	err := yaml.UnmarshalStrict(text, &object)
	if object == nil {
		object = Object{}
	}
	return object, err
}

// Child returns the object at a path of fields, which it makes where there is none.
func Child(object Object, path ...string) Object {
	for _, field := range path {
		child, ok := object[field].(Object)
		if !ok {
			child = Object{}
			object[field] = child
		}
		object = child
	}
	return object
}

// List returns the items of a field, if it has any.
func List(object Object, field string) []any {
	list, _ := object[field].([]any)
	return list
}

// Append adds items to the list in a field.
func Append(object Object, field string, items ...any) {
	object[field] = append(List(object, field), items...)
}

// Owner returns a reference to an object. What has it among its owners is deleted with that object.
func Owner(apiVersion, kind, name, uid string) Object {
	return Object{"apiVersion": apiVersion, "kind": kind, "name": name, "uid": uid}
}

// Metadata names an object.
type Metadata struct {
	Name, UID string
	Labels    map[string]string
}

// A Pod has the parts of one that tell how it fares.
type Pod struct {
	Metadata Metadata
	Spec     struct{ Containers []struct{ Name string } }
	Status   struct {
		Phase, Message    string
		Conditions        []struct{ Status, Message string }
		ContainerStatuses []Container
	}
}

// A Container is the state of one. At most one of the three states is set.
type Container struct {
	Name         string
	RestartCount int
	State        struct {
		Running    *struct{}
		Waiting    *struct{ Reason, Message string }
		Terminated *struct {
			Reason, Message string
			ExitCode        int
		}
	}
}

// Main returns the state of the Pod's first container.
func (p Pod) Main() Container {
	for _, container := range p.Status.ContainerStatuses {
		if container.Name == p.Spec.Containers[0].Name {
			return container
		}
	}
	return Container{}
}

// Failing reports whether the Pod's program has ended, or cannot be started.
func (p Pod) Failing() bool {
	state := p.Main().State
	return state.Terminated != nil || state.Waiting != nil && !slices.Contains([]string{"ContainerCreating", "PodInitializing", "ErrImagePull"}, state.Waiting.Reason)
}

// String returns the Pod's phase, and why it is in it.
func (p Pod) String() string {
	detail := p.Status.Message
	switch state := p.Main().State; {
	case state.Waiting != nil:
		detail = state.Waiting.Reason + " " + state.Waiting.Message
	case state.Terminated != nil:
		detail = fmt.Sprintf("%s, exit status %d %s", state.Terminated.Reason, state.Terminated.ExitCode, state.Terminated.Message)
	case state.Running == nil:
		for _, condition := range p.Status.Conditions {
			if condition.Status == "False" {
				detail += condition.Message
			}
		}
	}
	return strings.TrimSuffix(p.Status.Phase+": "+strings.TrimSpace(detail), ": ")
}
