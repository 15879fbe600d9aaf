package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"path"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// putsPerTransaction stays within etcd's limits of 128 operations and 1.5 MiB.
const putsPerTransaction = 64

// Restore writes custom objects of the same kind as like, in JSON, straight into etcd, as restoring a backup does.
// The API server would take many minutes over a large fleet. Restore returns once that has cached them all.
func (h *RealHub) Restore(t testing.TB, like *unstructured.Unstructured, objects iter.Seq2[types.NamespacedName, []byte]) {
	t.Helper()
	var puts []map[string]etcdPut
	commit := func() {
		if err := h.callEtcd("txn", map[string]any{"success": puts}); err != nil {
			t.Fatal(err)
		}
		puts = nil
	}

	folder, last := path.Join("/registry", like.GroupVersionKind().Group, h.resourceNames(t, like)[0]), like.DeepCopy()
	for name, text := range objects {
		if len(puts) == putsPerTransaction {
			commit()
		}
		puts = append(puts, map[string]etcdPut{"requestPut": {[]byte(path.Join(folder, name.String())), text}})
		last.SetNamespace(name.Namespace)
		last.SetName(name.Name)
	}
	commit()

	resource := h.Resource(t, last)
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 10*waitLimit, true, func(ctx context.Context) (bool, error) {
		_, err := resource.Get(ctx, last.GetName(), metav1.GetOptions{ResourceVersion: "0"})
		return err == nil, nil
	}); err != nil {
		t.Fatalf("waiting for the hub to cache %s %s: %v", last.GetKind(), last.GetName(), err)
	}
}

// Overwrite stores a custom object straight in etcd. The API server's watches report it as any other change.
func (h *RealHub) Overwrite(resource schema.GroupResource, name types.NamespacedName, text []byte) error {
	return h.callEtcd("put", etcdPut{[]byte(path.Join("/registry", resource.Group, resource.Resource, name.String())), text})
}

type etcdPut struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

func (h *RealHub) callEtcd(method string, request any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	reply, err := http.Post(h.server.EtcdURL.JoinPath("v3", "kv", method).String(), "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
		return fmt.Errorf("writing to etcd: %s", bytes.TrimSpace(text))
	}
	return nil
}
