package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// image is what a container runtime takes from a built image.
type image struct {
	root       string
	entrypoint []string
	uid        int
}

func TestImage_ServeTakesAnOrderToReadyAsTheChartRunsIt(t *testing.T) {
	if os.Getenv("SLIPWAY_IMAGE") == "" {
		t.Skip("this test belongs to `make image-test`")
	}
	built := buildImage(t)
	useEngine(t, "sqlite")
	s := startSite(t, bareHub(t))
	s.stop()

	// The site's folder has the database and the repository, and so stands for the data volume.
	volumes := map[string]string{"config": t.TempDir(), "cache": t.TempDir(), "data": s.dir}
	config, err := os.ReadFile(s.configFile())
	must(t, err)
	kubeconfig, err := os.ReadFile(s.hub.Account(t).Kubeconfig)
	must(t, err)
	inContainer := strings.NewReplacer(s.hub.Account(t).Kubeconfig, "/etc/slipway/kubeconfig", "gitops.git", "/var/lib/slipway/gitops.git")
	writeFiles(t, volumes["config"], map[string]string{
		"slipway.yaml": "database: {path: /var/lib/slipway/slipway.db}\n" + inContainer.Replace(string(config)),
		"kubeconfig":   string(kubeconfig),
	})
	for _, folder := range volumes {
		outputOf(t, exec.Command("chown", "-R", strconv.Itoa(built.uid), folder))
	}
	runContainer(t, built, chartsContainer(t), volumes)
	s.awaitReady()

	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("boxed", "hub", "")))
	s.setAvailable("boxed", "True", "")
	dev.awaitPhase("boxed", "Ready")
	committed := admin.deliver(dev.submit(starter("filed", "git", "")))
	equal(t, "the length of the commit's hash", len(dev.request(committed.ID).Commit), 40)
}

func outputOf(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var complaint strings.Builder
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &complaint)
	}
	return strings.TrimSpace(string(out))
}

// buildImage pulls nothing: it runs the build stage's command outside a container, and puts the result on an empty base.
func buildImage(t *testing.T) image {
	dockerfile, err := os.ReadFile(filepath.Join(need.Root(), "Dockerfile"))
	must(t, err)
	stage, storage := t.TempDir(), t.TempDir()
	for line := range strings.Lines(string(dockerfile)) {
		if command, isRun := strings.CutPrefix(line, "RUN "); isRun && strings.Contains(command, "go build") {
			build := exec.Command("sh", "-c", strings.Replace(command, "/out/", stage+"/out/", 1))
			build.Dir = need.Root()
			outputOf(t, build)
		}
	}
	buildah := func(args ...string) string {
		return outputOf(t, exec.Command(need.Program(t, "buildah"), append([]string{"--root", storage, "--storage-driver", "vfs"}, args...)...))
	}
	buildah("build", "--build-arg", "BASE=scratch", "--build-context", "build="+stage, "--tag", "slipway", need.Root())
	var inspected struct {
		OCIv1 struct {
			Config struct {
				User       string
				Entrypoint []string
			}
		}
	}
	must(t, json.Unmarshal([]byte(buildah("inspect", "slipway")), &inspected))
	user, _, _ := strings.Cut(inspected.OCIv1.Config.User, ":")
	uid, err := strconv.Atoi(user)
	must(t, err)
	equal(t, "the image runs as root", uid == 0, false)
	return image{root: buildah("mount", buildah("from", "--pull-never", "slipway")), entrypoint: inspected.OCIv1.Config.Entrypoint, uid: uid}
}

func chartsContainer(t *testing.T) core.Container {
	manifests, err := rig.HelmTemplate(t, "slipway", `{image: {repository: slipway, tag: test}, rbac: {create: false},
  config: {url: "https://slipway.example.com", oidc: {issuer: "https://id.example.com", clientID: slipway},
    hubs: [{name: hub, drivers: [capi]}], targets: [{name: hub, hub: hub}], orgs: [{name: acme, targets: [hub]}]}}`)
	must(t, err)
	var deployment apps.Deployment
	for _, object := range rig.Objects(t, manifests) {
		if object.GetKind() == "Deployment" {
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment))
		}
	}
	return deployment.Spec.Template.Spec.Containers[0]
}

// runContainer gives the container no capability, and the host's network, where the hub listens on loopback.
func runContainer(t *testing.T, built image, container core.Container, volumes map[string]string) {
	mounts := []fields{{"destination": "/proc", "type": "proc", "source": "proc"}, {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"}}
	for _, mount := range container.VolumeMounts {
		mode := map[bool]string{true: "ro", false: "rw"}[mount.ReadOnly]
		mounts = append(mounts, fields{"destination": mount.MountPath, "source": volumes[mount.Name], "options": []string{"bind", mode}})
	}
	var env []string
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	equal(t, "the root is read-only", *container.SecurityContext.ReadOnlyRootFilesystem, true)
	spec, err := json.Marshal(fields{
		"ociVersion": "1.0.2", "root": fields{"path": built.root, "readonly": true}, "mounts": mounts,
		"process": fields{
			"args": append(built.entrypoint, container.Args...), "env": env, "cwd": "/", "noNewPrivileges": true,
			"user": fields{"uid": built.uid, "gid": built.uid}, "capabilities": fields{},
		},
		"linux": fields{"namespaces": []fields{{"type": "mount"}, {"type": "pid"}}},
	})
	must(t, err)
	bundle := t.TempDir()
	writeFiles(t, bundle, map[string]string{"config.json": string(spec)})
	runc := exec.Command(need.Program(t, "runc"), "--root", t.TempDir(), "run", "--bundle", bundle, fmt.Sprint("slipway-", os.Getpid()))
	runc.Stdout, runc.Stderr = t.Output(), t.Output()
	must(t, runc.Start())
	t.Cleanup(func() {
		must(t, runc.Process.Signal(os.Interrupt))
		must(t, runc.Wait())
	})
}
