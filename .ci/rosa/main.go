// Command rosa-webhooks serves the real admission webhooks of Cluster API Provider AWS for its ROSA kinds, on loopback.
// The provider's controllers are left out, since they need Red Hat's service.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	controlplane "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/rosa/api/v1beta2"
	controlplanehooks "sigs.k8s.io/cluster-api-provider-aws/v2/controlplane/rosa/webhooks"
	infra "sigs.k8s.io/cluster-api-provider-aws/v2/exp/api/v1beta2"
	infrahooks "sigs.k8s.io/cluster-api-provider-aws/v2/exp/webhooks"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

type hooks interface {
	admission.CustomDefaulter
	admission.CustomValidator
}

func main() {
	port := flag.Int("webhook-port", 9443, "The port to listen on.")
	certificates := flag.String("webhook-cert-dir", "", "The folder that holds tls.crt and tls.key.")
	flag.Parse()
	if err := serve(*port, *certificates); err != nil {
		log.Fatal(err)
	}
}

func serve(port int, certificates string) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(controlplane.AddToScheme(scheme), infra.AddToScheme(scheme)); err != nil {
		return fmt.Errorf("registering the ROSA kinds: %w", err)
	}
	server := webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port, CertDir: certificates})

	// The paths are those of the provider's config/webhook/manifests.yaml.
	register := func(group, kind string, object runtime.Object, handler hooks) {
		suffix := group + "-cluster-x-k8s-io-v1beta2-" + kind
		server.Register("/mutate-"+suffix, admission.WithCustomDefaulter(scheme, object, handler))
		server.Register("/validate-"+suffix, admission.WithCustomValidator(scheme, object, handler))
	}
	register("controlplane", "rosacontrolplane", &controlplane.ROSAControlPlane{}, &controlplanehooks.ROSAControlPlane{})
	register("infrastructure", "rosamachinepool", &infra.ROSAMachinePool{}, &infrahooks.ROSAMachinePool{})
	register("infrastructure", "rosanetwork", &infra.ROSANetwork{}, &infrahooks.ROSANetwork{})
	register("infrastructure", "rosaroleconfig", &infra.ROSARoleConfig{}, &infrahooks.ROSARoleConfig{})
	return server.Start(signals.SetupSignalHandler())
}
