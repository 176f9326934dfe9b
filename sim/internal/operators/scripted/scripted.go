// Package scripted is the image that runs a learner's own operator: a Starlark script from a ConfigMap.
// It stands where a real one has controller-runtime, and it can put the script through the mishaps of real life.
package scripted

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/script"
)

const repository = "oplab.example/starlark-operator"

// exitKilled is the status of a process that got SIGKILL.
const exitKilled = 137

//go:embed manifests
var files embed.FS

// Package is the catalog's entry: the image, and greeting as the pattern for its use.
var Package = func() kit.Package {
	p := kit.NewPackage("greeting", files, &loop.Program{Name: "starlark-operator", Image: observe.Image{Repository: repository}, Configure: configure})
	example, _ := files.ReadFile("manifests/" + script.File) // It is embedded.
	indented := strings.NewReplacer("\n\n", "\n\n    ", "\n", "\n    ").Replace(strings.TrimSpace(string(example)))
	p.Operator, p.Addresses["https://oplab.example/greeting/greeting.star"] = kit.Manifest(files, "operator.yaml", indented), kit.Text(string(example))
	return p
}()

const usage = "it takes --for=PLURAL.GROUP, and may take --name=NAME, --owns=PLURAL[.GROUP],… and --own-namespace"

// configure makes the controller that a container's arguments describe.
func configure(args []string) *loop.Program {
	program := &loop.Program{Name: "starlark-operator", Image: observe.Image{Repository: repository}}
	controller := &loop.Controller{Scripted: true, Watches: []loop.Watch{{}}}
	var problem error
	for _, arg := range args {
		switch flag, value, _ := strings.Cut(arg, "="); {
		case flag == "--for" && value != "":
			controller.For, program.Image.Subcommand = schema.ParseGroupResource(value), arg
		case flag == "--name" && value != "":
			controller.Name = value
		case flag == "--owns" && value != "":
			for _, owned := range strings.Fields(strings.ReplaceAll(value, ",", " ")) {
				controller.Owns = append(controller.Owns, schema.ParseGroupResource(owned))
			}
		case arg == "--own-namespace":
			program.Local = kit.Always
		default:
			problem = fmt.Errorf("it does not know the argument %q; %s", arg, usage)
		}
	}
	if controller.For.Empty() || problem != nil {
		program.Start = func(c *loop.Context) error {
			problem := cmp.Or(problem, errors.New(usage))
			c.Log("error", problem.Error())
			return problem
		}
		return program
	}
	controller.Name = cmp.Or(controller.Name, controller.For.Resource+"-operator")
	controller.Component, controller.Watches[0].Keys = controller.Name, onNewScript(controller.For)
	controller.Reconcile = func(c *loop.Context, key loop.Key) (loop.Result, error) {
		if key.Name == "" {
			load(c)
			return loop.Result{}, nil
		}
		return reconcile(c, controller, key)
	}
	program.Name, program.Logs, program.Controllers = controller.Name, loop.Logfmt, []*loop.Controller{controller}
	syncCaches := kit.Managed("", program).Prepare
	program.Prepare = func(c *loop.Context) (time.Duration, error) {
		again, err := syncCaches(c)
		if again == 0 && err == nil {
			load(c)
		}
		return again, err
	}
	return program
}

// onNewScript reloads the script when a ConfigMap that holds one changes, and looks at every object again.
func onNewScript(kind schema.GroupResource) func(object.Reader, *object.Object) []loop.Key {
	return func(cluster object.Reader, changed *object.Object) []loop.Key {
		if changed.Resource != object.ResourceOf[corev1.ConfigMap]() || !holdsScript(object.As[corev1.ConfigMap](changed)) {
			return nil
		}
		keys := []loop.Key{{Namespace: changed.Namespace}}
		for _, o := range cluster.List(kind, "") {
			keys = append(keys, loop.KeyOf(o))
		}
		return keys
	}
}

func holdsScript(m *corev1.ConfigMap) bool {
	if m == nil {
		return false
	}
	_, asText := m.Data[script.File]
	return asText || m.BinaryData[script.File] != nil
}

// scriptIn returns the first of some ConfigMaps to hold a script, or nil.
func scriptIn(cluster object.Reader, namespace string, names []string) *corev1.ConfigMap {
	if i := slices.IndexFunc(names, func(name string) bool { return holdsScript(object.Get[corev1.ConfigMap](cluster, namespace, name)) }); i >= 0 {
		return object.Get[corev1.ConfigMap](cluster, namespace, names[i])
	}
	return nil
}

// run runs the pod's script. One that passes a limit is killed, so the kubelet's back-off slows it down.
func run(c *loop.Context, key loop.Key, host script.Host) error {
	mounted := scriptIn(c.Network(), c.Pod().Namespace, c.ConfigMaps())
	runner := c.Cluster().Scripts
	switch {
	case runner == nil:
		return errors.New("this cluster cannot run scripts: call its SetScriptRunner with shell.ScriptRunner()")
	case mounted == nil:
		return errors.New("no ConfigMap in the pod's volumes has the key " + script.File)
	case mounted.BinaryData[script.File] != nil:
		return errors.New(script.File + " is not UTF-8; save it in that encoding")
	}
	err := runner.Run(script.Job{Source: mounted.Data[script.File], Namespace: key.Namespace, Name: key.Name}, host)
	if errors.Is(err, script.ErrLimit) {
		c.Exit(exitKilled, err.Error())
	}
	return err
}

// load finds a script's mistakes before there is an object to meet them.
func load(c *loop.Context) {
	err := run(c, loop.Key{}, func(call script.Call) (any, error) {
		if call.Function == "log" {
			return nil, nil
		}
		return nil, fmt.Errorf("%s can be called only during reconcile", call.Function)
	})
	if err != nil {
		c.Log("error", "The script cannot be loaded", "error", err.Error())
	} else {
		c.Log("info", "Loaded the script")
	}
}
