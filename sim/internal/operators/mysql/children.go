package mysql

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// children returns the objects that an InnoDBCluster should have. The router gets no pods until a server has started.
func children(c *loop.Context, db *cluster, started bool) []metav1.Object {
	servers := db.labels("mysqld")
	routers := db.labels("mysqlrouter")
	version := cmp.Or(db.Spec.Version, "9.1.0")
	child := func(suffix string) metav1.ObjectMeta { return kit.Child(db, db.Name+suffix, servers) }
	server := images + "server:" + version
	tools := images + "operator:9.1.0-2.2.2"

	pod := corev1.PodSpec{
		ServiceAccountName: db.Name + "-sidecar-sa",
		InitContainers: append(kit.Containers(tools, "fixdatadir", "initconf"),
			kit.Containers(server, "initmysql")...),
		Containers:     append(kit.Containers(tools, "sidecar"), kit.Containers(server, "mysql")...),
		ReadinessGates: []corev1.PodReadinessGate{{ConditionType: gates[0]}, {ConditionType: gates[1]}},
	}
	if !db.Spec.SelfSigned {
		// The user must create this Secret. The pods do not start until it exists.
		pod.Volumes = []corev1.Volume{kit.SecretVolume("ssldata", db.Name+"-tls")}
	}
	set := kit.StatefulSet(child(""), db.Name+"-instances", db.Spec.Instances, pod)
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{
		{ObjectMeta: metav1.ObjectMeta{Name: "datadir"}, Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("2Gi")},
			},
		}},
	}
	routerCount := int32(0)
	if started {
		routerCount = ptr.Deref(db.Spec.Router.Instances, 1)
	}
	admin := kit.Secret(child("-privsecrets"), map[string]string{
		"clusterAdminUsername": "mysqladmin",
		"clusterAdminPassword": c.Chance().Suffix(24),
	})
	router := kit.Secret(child("-router"), map[string]string{
		"routerUsername": "mysqlrouter",
		"routerPassword": c.Chance().Suffix(24),
	})
	return []metav1.Object{
		&corev1.ConfigMap{ObjectMeta: child("-initconf"), Data: map[string]string{"my.cnf.in": "[mysqld]\n"}},
		kit.Once{Object: admin},
		kit.Once{Object: router},
		&corev1.ServiceAccount{ObjectMeta: child("-sidecar-sa")},
		kit.Binding(child("-sidecar-rb"), "ClusterRole", "mysql-sidecar", pod.ServiceAccountName),
		kit.Headless(child("-instances"), servers, kit.Port("mysql", 3306), kit.Port("mysqlx", 33060),
			kit.Port("gr-xcom", 33061)),
		set,
		&policyv1.PodDisruptionBudget{
			ObjectMeta: child("-pdb"),
			Spec: policyv1.PodDisruptionBudgetSpec{
				MaxUnavailable: new(intstr.FromInt32(1)),
				Selector:       set.Spec.Selector,
			},
		},
		kit.Service(child(""), routers, kit.Port("mysql", 3306), kit.Port("mysqlx", 33060),
			kit.Port("mysql-alternate", 6446), kit.Port("mysql-ro", 6447), kit.Port("mysqlx-alternate", 6448),
			kit.Port("mysqlx-ro", 6449), kit.Port("mysql-rw-split", 6450)),
		kit.Deployment(kit.Child(db, db.Name+"-router", routers), routerCount,
			kit.Running("", "router", images+"router:"+version)),
	}
}
