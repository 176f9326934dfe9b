// Package argocd simulates Argo CD, whose Application says that part of a cluster should look like a folder in Git.
//
// The loop is the usual one, with the wish kept elsewhere: application.go compares, and sync.go
// acts. What it deploys has no owner reference, only an annotation, so it outlives the Application.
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
	// The real file names no namespace, so it goes wherever kubectl -n says.
	install := kit.Join(p.CRDs, kit.Manifest(files, "operator.yaml", ""))
	p.Operator = kit.Join(kit.Namespace("argocd"), kit.Manifest(files, "operator.yaml", "argocd"))
	for _, ref := range []string{"stable", "v3.5.1"} {
		p.Addresses["https://raw.githubusercontent.com/argoproj/argo-cd/"+ref+"/manifests/install.yaml"] = install
	}
	p.Addresses["https://oplab.example/argo-cd/application-crd.yaml"] = kit.CRDs(files, "applications")
	for _, c := range commits {
		p.Addresses["https://oplab.example/git/"+c.path+"/"+c.refs[0]+".yaml"] = c.file
	}
	return p
}()

func controller() *loop.Program {
	applications := kit.Operating("argocd", reconcile)
	applications.Component = "argocd-application-controller"
	applications.Watches = []loop.Watch{
		kit.WakeNeighbours[project, application](), kit.WakeNeighbours[discoveryv1.EndpointSlice, application](),
		{Keys: func(cluster object.Reader, changed *object.Object) []loop.Key {
			if !bytes.Contains(changed.JSON, []byte(annotationTracking)) {
				return nil
			}
			return loop.KeysOf(cluster, "", func(app *application) bool { return trackerOf(changed) == app.Name || app.lists(changed) })
		}},
	}
	return kit.Managed("", &loop.Program{
		Name: "argocd-application-controller", Image: observe.Image{Repository: image, Subcommand: "/usr/local/bin/argocd-application-controller"},
		Logs: loop.Logfmt, Local: kit.Always, Controllers: []*loop.Controller{applications},
	})
}

// server would serve the web interface. Here it only makes what it makes on its first start.
func server() *loop.Program {
	return &loop.Program{
		Name: "argocd-server", Image: observe.Image{Repository: image, Subcommand: "/usr/local/bin/argocd-server"}, Logs: loop.Logfmt,
		Prepare: func(c *loop.Context) (time.Duration, error) {
			named := func(name string) metav1.ObjectMeta {
				return metav1.ObjectMeta{Namespace: c.Pod().Namespace, Name: name}
			}
			anything := &project{ObjectMeta: named("default")}
			anything.Spec.SourceRepos, anything.Spec.Destinations = []string{"*"}, []destination{{Server: "*", Namespace: "*"}}
			password := &corev1.Secret{ObjectMeta: named("argocd-initial-admin-secret"), Data: map[string][]byte{"password": []byte(c.Chance().Suffix(16))}}
			_, err := kit.Keep(c, kit.Once{Object: anything}, kit.Once{Object: password})
			return 0, err
		},
	}
}
