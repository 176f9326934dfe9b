// Package scripted is the image that runs a learner's own operator, which is a Starlark script in a ConfigMap.
// It does for the script what controller-runtime does for a real operator.
//
// It also carries out the faults that package faults asks for. [Shake] uses them to test a script.
package scripted

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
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

// exitKilled is the exit status of a process that got SIGKILL.
const exitKilled = 137

//go:embed manifests
var files embed.FS

// Package is the entry in the catalog. It has the image, and the greeting operator as an example of its use.
var Package = newPackage()

func newPackage() kit.Package {
	program := newProgram()
	program.Configure = configure
	p := kit.NewPackage("greeting", files, program)

	example, _ := files.ReadFile("manifests/" + script.File) // The file is embedded, so reading cannot fail.
	indent := strings.NewReplacer("\n\n", "\n\n    ", "\n", "\n    ")
	p.Operator = kit.Manifest(files, "operator.yaml", indent.Replace(strings.TrimSpace(string(example))))
	p.Addresses["https://oplab.example/greeting/greeting.star"] = kit.Text(string(example))
	return p
}

func newProgram() *loop.Program {
	return &loop.Program{Name: "starlark-operator", Image: observe.Image{Repository: repository}}
}

const usage = "it takes --for=PLURAL.GROUP, and may take --name=NAME, --owns=PLURAL[.GROUP],… and --own-namespace"

// configure builds the program that a container's arguments describe. If they are wrong, the program fails to start.
func configure(args []string) *loop.Program {
	program := newProgram()
	controller := &loop.Controller{Scripted: true}
	var problem error
	for _, arg := range args {
		switch flag, value, _ := strings.Cut(arg, "="); {
		case flag == "--for" && value != "":
			controller.For = schema.ParseGroupResource(value)
			program.Image.Subcommand = arg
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
	controller.Component = controller.Name
	controller.Watches = []loop.Watch{{Keys: onNewScript(controller.For)}}
	controller.Reconcile = func(c *loop.Context, key loop.Key) (loop.Result, error) {
		if key.Name == "" { // The script has changed.
			load(c)
			return loop.Result{}, nil
		}
		return reconcile(c, controller, key)
	}
	program.Name = controller.Name
	program.Logs = loop.Logfmt
	program.Controllers = []*loop.Controller{controller}
	program.Elected = true // The faults that are injected into a controller belong to one copy of it.
	syncCaches := kit.Managed("", program).Prepare
	program.Cached = false // A script's reads are checked each time, so a missing rule shows at once.
	program.Prepare = func(c *loop.Context) (time.Duration, error) {
		again, err := syncCaches(c)
		if again == 0 && err == nil {
			load(c)
		}
		return again, err
	}
	return program
}

// onNewScript returns the keys to queue when a ConfigMap that holds a script changes. The first key has no name, and
// loads the script again. The others are the keys of all objects of the kind.
func onNewScript(kind schema.GroupResource) func(object.Reader, *object.Object) []loop.Key {
	return func(cluster object.Reader, changed *object.Object) []loop.Key {
		isConfigMap := changed.Resource == object.ResourceOf[corev1.ConfigMap]()
		if !isConfigMap || !holdsScript(object.As[corev1.ConfigMap](changed)) {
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

// scriptIn returns the first of the named ConfigMaps that holds a script, or nil.
func scriptIn(cluster object.Reader, namespace string, names []string) *corev1.ConfigMap {
	for _, name := range names {
		if configMap := object.Get[corev1.ConfigMap](cluster, namespace, name); holdsScript(configMap) {
			return configMap
		}
	}
	return nil
}

// runScript runs the pod's script. If the script exceeds a limit, its container is killed,
// so the kubelet's back-off slows the script down.
func runScript(c *loop.Context, key loop.Key, host script.Host) error {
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

// load runs only the top level of the script, so that the log shows its mistakes even if there is no object yet.
func load(c *loop.Context) {
	err := runScript(c, loop.Key{}, func(call script.Call) (any, error) {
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
