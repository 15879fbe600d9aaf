package rig

import "testing"

// RestartAPIServer stops the kube-apiserver process, calls meanwhile, and starts a new one on the same address and etcd.
func (h *Hub) RestartAPIServer(t testing.TB, meanwhile func()) {
	t.Helper()
	if err := h.server.Stop(); err != nil {
		t.Fatalf("stopping the API server: %v", err)
	}
	meanwhile()
	if err := h.server.Start(); err != nil {
		t.Fatalf("starting the API server again: %v", err)
	}
}
