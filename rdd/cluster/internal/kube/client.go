// Package kube is a small client of Kubernetes' API. It leaves credentials to client-go, but not the
// typed client, which would add 22 MB to every program and 6 ms to its start.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// The kinds of objects, as their paths name them.
const (
	Pods    = "pods"
	Secrets = "secrets"
	Jobs    = "jobs"
)

// ErrNotFound is the result of asking for an object that does not exist.
var ErrNotFound = errors.New("not found")

// A Client works in one namespace.
type Client struct {
	Namespace string
	server    string
	http      *http.Client
}

// Connect returns a client of server. Its credentials are those of a context in the user's kubeconfig, by
// default one that names the server. In a Pod with no kubeconfig they are those of the service account.
func Connect(server, contextName, namespace string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	for _, name := range append([]string{file.CurrentContext}, slices.Sorted(maps.Keys(file.Contexts))...) {
		if entry := file.Contexts[name]; contextName == "" && entry != nil {
			if cluster := file.Clusters[entry.Cluster]; cluster != nil && sameServer(cluster.Server, server) {
				contextName = name
			}
		}
	}
	if contextName == "" && len(file.Contexts) > 0 {
		return nil, fmt.Errorf("no context of the kubeconfig is for %s; spark.kubernetes.context names one to use all the same", server)
	}
	source := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName})
	config, err := source.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no kubeconfig: set KUBECONFIG, as for kubectl")
	}
	if err == nil && namespace == "" {
		namespace, _, err = source.Namespace()
	}
	if err != nil {
		return nil, err
	}
	config.Host, config.Timeout = server, 30*time.Second
	client, err := rest.HTTPClientFor(config)
	return &Client{Namespace: namespace, server: strings.TrimSuffix(server, "/"), http: client}, err
}

func sameServer(a, b string) bool {
	plain := func(server string) string { return strings.TrimSuffix(strings.TrimSuffix(server, "/"), ":443") }
	return strings.EqualFold(plain(a), plain(b))
}

// Create makes an object, and returns a reference by which others can belong to it.
func (c *Client) Create(ctx context.Context, kind string, object Object) (Object, error) {
	var made struct {
		APIVersion, Kind string
		Metadata         Metadata
	}
	err := c.do(ctx, http.MethodPost, kind, "?fieldValidation=Strict", object, decodeInto(&made))
	return Owner(made.APIVersion, made.Kind, made.Metadata.Name, made.Metadata.UID), err
}

// Delete removes an object, if it exists, and in time all that belongs to it.
func (c *Client) Delete(ctx context.Context, kind, name string) error {
	err := c.do(ctx, http.MethodDelete, kind, "/"+url.PathEscape(name)+"?propagationPolicy=Background", nil, decodeInto(&struct{}{}))
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Pod returns the Pod of a name.
func (c *Client) Pod(ctx context.Context, name string) (pod Pod, err error) {
	err = c.do(ctx, http.MethodGet, Pods, "/"+url.PathEscape(name), nil, decodeInto(&pod))
	return pod, err
}

// Labelled returns the Pods that have a label's value.
func (c *Client) Labelled(ctx context.Context, label, value string) ([]Pod, error) {
	var list struct{ Items []Pod }
	err := c.do(ctx, http.MethodGet, Pods, "?labelSelector="+url.QueryEscape(label+"="+value), nil, decodeInto(&list))
	return list.Items, err
}

// Log writes what the first container of a Pod has printed: its last lines, or all of it if lines is 0.
func (c *Client) Log(ctx context.Context, pod Pod, lines int, w io.Writer) error {
	query := url.Values{"container": {pod.Spec.Containers[0].Name}}
	if lines > 0 {
		query.Set("tailLines", fmt.Sprint(lines))
	}
	return c.do(ctx, http.MethodGet, Pods, "/"+pod.Metadata.Name+"/log?"+query.Encode(), nil, func(r io.Reader) error {
		_, err := io.Copy(w, r)
		return err
	})
}

func decodeInto(result any) func(io.Reader) error {
	return func(r io.Reader) error { return json.NewDecoder(r).Decode(result) }
}

func (c *Client) do(ctx context.Context, method, kind, suffix string, object Object, read func(io.Reader) error) error {
	var body bytes.Buffer
	if object != nil {
		if err := json.NewEncoder(&body).Encode(object); err != nil {
			return err
		}
	}
	group := "/api/v1"
	if kind == Jobs {
		group = "/apis/batch/v1"
	}
	request, err := http.NewRequestWithContext(ctx, method, c.server+group+"/namespaces/"+url.PathEscape(c.Namespace)+"/"+kind+suffix, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // only read
	if response.StatusCode < http.StatusMultipleChoices {
		return read(response.Body)
	}
	var status struct{ Message string }
	_ = decodeInto(&status)(response.Body) // the status line says enough of an answer that is not Kubernetes'
	if response.StatusCode == http.StatusNotFound {
		return fmt.Errorf("%s%w", strings.TrimSuffix(status.Message, ErrNotFound.Error()), ErrNotFound)
	}
	return errors.New(cmp.Or(status.Message, response.Status))
}
