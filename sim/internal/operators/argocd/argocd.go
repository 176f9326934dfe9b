// Package argocd simulates Argo CD, whose Application says that part of a cluster should look like a folder in Git.
//
// It is an ordinary control loop, except that the desired state is stored in Git. application.go compares the cluster
// with Git, and sync.go corrects the cluster. A deployed object gets an annotation and no owner reference,
// so the garbage collector does not delete it when the Application is deleted.
package argocd

import (
	"bytes"
	"embed"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

const image = "quay.io/argoproj/argocd"

// Package is the catalog's entry.
var Package = func() kit.Package {
	p := kit.NewPackage("argo-cd", files, controller(), server(), operator())
	p.CRDs = kit.CRDs(files, "applications", "applicationsets", "appprojects")
	// The real install.yaml names no namespace, so its objects go to the namespace that kubectl -n names.
	install := kit.Join(p.CRDs, kit.Manifest(files, "operator.yaml", ""))
	p.Operator = kit.Join(kit.Namespace("argocd"), kit.Manifest(files, "operator.yaml", "argocd"))
	for _, ref := range []string{"stable", "v3.5.1"} {
		p.Addresses["https://raw.githubusercontent.com/argoproj/argo-cd/"+ref+"/manifests/install.yaml"] = install
	}
	p.Addresses["https://oplab.example/argo-cd/application-crd.yaml"] = kit.CRDs(files, "applications")
	for _, c := range commits {
		if c.tool == toolDirectory {
			p.Addresses["https://oplab.example/git/"+c.path+"/"+c.refs[0]+".yaml"] = c.file
		}
	}
	return p
}()

func controller() *loop.Program {
	applications := kit.Operating("argocd", reconcile)
	applications.Component = "argocd-application-controller"
	applications.Watches = []loop.Watch{
		kit.EnqueueInNamespace[project, application](),
		kit.EnqueueInNamespace[discoveryv1.EndpointSlice, application](),
		{Keys: applicationsOf},
	}
	return kit.Patient(&loop.Program{
		Name:        "argocd-application-controller",
		Image:       observe.Image{Repository: image, Subcommand: "/usr/local/bin/argocd-application-controller"},
		Logs:        loop.Logfmt,
		Local:       kit.Always,
		Elected:     true,
		Controllers: []*loop.Controller{applications},
	})
}

// applicationsOf returns the Applications to reconcile after a change to an object of any kind.
func applicationsOf(cluster object.Reader, changed *object.Object) []loop.Key {
	// Searching the JSON is much cheaper than decoding every object that changes.
	if !bytes.Contains(changed.JSON, []byte(annotationTracking)) {
		return nil
	}
	return loop.KeysOf(cluster, "", func(app *application) bool {
		return trackerOf(changed) == app.Name || app.lists(changed)
	})
}

// server stands for the program that serves Argo CD's web interface.
// In the lab it only creates the default AppProject and the Secret with the first password.
func server() *loop.Program {
	return &loop.Program{
		Name:  "argocd-server",
		Image: observe.Image{Repository: image, Subcommand: "/usr/local/bin/argocd-server"},
		Logs:  loop.Logfmt,
		Prepare: func(c *loop.Context) (time.Duration, error) {
			named := func(name string) metav1.ObjectMeta {
				return metav1.ObjectMeta{Namespace: c.Pod().Namespace, Name: name}
			}
			defaultProject := &project{ObjectMeta: named("default")}
			defaultProject.Spec.SourceRepos = []string{"*"}
			defaultProject.Spec.Destinations = []destination{{Server: "*", Namespace: "*"}}
			defaultProject.Spec.ClusterAllowed = []kindPattern{{Group: "*", Kind: "*"}}
			password := &corev1.Secret{
				ObjectMeta: named("argocd-initial-admin-secret"),
				Data:       map[string][]byte{"password": []byte(c.Chance().Suffix(16))},
			}
			_, err := kit.CreateOrUpdateAll(c, kit.Once{Object: defaultProject}, kit.Once{Object: password})
			return 0, err
		},
	}
}
