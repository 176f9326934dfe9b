// Package database is the smallest of the operators that Operator Lab simulates, and the one to read first.
//
// An operator is a CustomResourceDefinition (CRD), which adds a kind to the Kubernetes API, together with a controller
// for that kind, which runs in a pod. Here the kind is Database. For each Database the controller keeps a Secret,
// a ConfigMap, a Deployment and a Service, and reports in the Database's status whether the pods are ready.
//
// Most real operators in Go use the library controller-runtime, and this one has the same steps. Two packages take
// that library's place. Package loop calls [Reconcile], and its Context, c, sends the API requests. Package kit has
// helpers with controller-runtime's names, which are built on c.
package database

import (
	"cmp"
	"embed"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// Database is the custom resource. Its CRD is described in manifests/kinds.yaml.
type Database struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
}

// Spec is the desired state. The user writes it, and the operator only reads it.
type Spec struct {
	Engine   string `json:"engine"`
	Replicas int32  `json:"replicas"`
}

// Status is the actual state, as the operator last saw it.
type Status struct {
	// The API server raises metadata.generation whenever the spec changes. ObservedGeneration is the generation that
	// this status describes, so a reader can tell whether the status is up to date.
	ObservedGeneration int64              `json:"observedGeneration"`
	ReadyReplicas      int32              `json:"readyReplicas"`
	Conditions         []metav1.Condition `json:"conditions"`
}

// CustomKind tells the client which kind this Go type stands for. In controller-runtime, a table called
// the Scheme does that.
func (*Database) CustomKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Database"}
}

// engine says how to run one type of database server.
type engine struct {
	image string
	port  int32
	// passwordVariable is the environment variable in which the image expects its password.
	passwordVariable string
}

var engines = map[string]engine{
	"postgres": {image: "postgres:18", port: 5432, passwordVariable: "POSTGRES_PASSWORD"},
	"mysql":    {image: "mysql:9", port: 3306, passwordVariable: "MYSQL_ROOT_PASSWORD"},
}

const operatorName = "database-operator"

// controller calls Reconcile when a Database changes. It also watches the kinds of the children, and calls Reconcile
// for the Database that owns a changed child. In controller-runtime these two watches are named For and Owns.
var controller = kit.NewController[Database](operatorName, Reconcile,
	&appsv1.Deployment{}, &corev1.Service{}, &corev1.Secret{}, &corev1.ConfigMap{})

//go:embed manifests
var manifests embed.FS

// Package adds the operator to the simulator, and takes the place of a main function. A Program is what the simulator
// runs in each pod that has an image, with the permissions of the pod's ServiceAccount. Patient starts the controller
// only when it can list the kinds that it watches. The operator is meant to have one pod, so it elects no leader.
var Package = kit.NewPackage("database", manifests, kit.Patient(&loop.Program{
	Name:        operatorName,
	Image:       observe.Image{Repository: "oplab.example/database-operator"},
	Controllers: []*loop.Controller{controller},
}))

// Reconcile brings the actual state of one Database closer to its desired state.
//
// The request holds only a namespace and a name, and never says what changed. So each call checks everything, and
// writes only what is wrong. If Reconcile returns an error, it is called again after a delay that grows each time.
func Reconcile(c *loop.Context, req loop.Key) (loop.Result, error) {
	// Step 1: read the desired state.
	db := &Database{}
	if err := kit.Get(c, req, db); err != nil {
		// A Database that is not found has been deleted, so a retry would not help. Any other error needs a retry.
		return loop.Result{}, kit.IgnoreNotFound(err)
	}
	fullName := db.Namespace + "/" + db.Name
	c.Log("info", "Reconciling Database", "database", fullName)

	if db.DeletionTimestamp != nil {
		// The garbage collector deletes the children, because they name the Database as their owner.
		// If the operator went on, it would create them again.
		return loop.Result{}, nil
	}
	server, known := engines[db.Spec.Engine]
	if !known {
		// The CRD allows only the known engines, but someone may have changed the CRD. The status tells the user.
		err := fmt.Errorf("the engine %q is neither postgres nor mysql", db.Spec.Engine)
		return loop.Result{}, cmp.Or(updateStatus(c, db, err), err) // cmp.Or returns the first error that is not nil.
	}

	// Step 2: create the children that are missing, and correct those that differ from the desired state.
	changes, childErr := reconcileChildren(c, db, server)
	if summary := changes.Summary(); summary != "" {
		// Most calls change nothing, and an Event for each of them would hide the important Events.
		c.Log("info", summary, "database", fullName)
		c.Event(db, "Reconciled", "The operator %s", summary)
	}

	// Step 3: report the actual state. This also runs after an error, so that the user can read the error there.
	statusErr := updateStatus(c, db, childErr)

	// Reconcile does not wait for the pods. When one becomes ready, the Deployment changes, and that causes a new call.
	// A real operator has no Decision. It is a summary of this call, which the tutorial's page shows to the learner.
	return loop.Result{Decision: changes.Decision(childErr)}, cmp.Or(statusErr, childErr)
}

// reconcileChildren returns what it changed. The Secret and the ConfigMap come first, because the pods need them.
func reconcileChildren(c *loop.Context, db *Database, server engine) (kit.Changes, error) {
	children := []struct {
		name      string
		reconcile func(*loop.Context, *Database, engine) (kit.OperationResult, error)
	}{
		{"Secret " + secretName(db), reconcileSecret},
		{"ConfigMap " + configMapName(db), reconcileConfigMap},
		{"Deployment " + db.Name, reconcileDeployment},
		{"Service " + db.Name, reconcileService},
	}
	changes := kit.Changes{Wanted: len(children)} // It counts the children for the summary.
	for _, child := range children {
		result, err := child.reconcile(c, db, server)
		if err != nil {
			// Nothing has to be undone. The next call finds the children that exist, and goes on from there.
			return changes, err
		}
		changes.Record(child.name, result)
	}
	return changes, nil
}

// reconcileSecret creates the Secret if it is missing, and never updates it. The password is random,
// so an update would replace the password that the pods use, on every call.
func reconcileSecret(c *loop.Context, db *Database, _ engine) (kit.OperationResult, error) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: db.Namespace, Name: secretName(db), Labels: labelsFor(db)},
		Data: map[string][]byte{
			"username": []byte("app"),
			"password": []byte(c.Chance().Suffix(24)), // 24 random characters. A real operator uses crypto/rand.
		},
	}
	// The owner reference has two effects. A change to the child causes a call of Reconcile for the Database,
	// and the garbage collector deletes the child when the Database is deleted.
	if err := kit.SetControllerReference(db, secret); err != nil {
		return kit.OperationResultNone, err
	}

	existing := &corev1.Secret{}
	err := kit.Get(c, kit.ObjectKeyFromObject(secret), existing)
	if apierrors.IsNotFound(err) {
		// The Database is new, or someone has deleted its Secret. The operator does not need to know which.
		return kit.OperationResultCreated, c.Create(secret)
	}
	if err != nil {
		// The Secret may exist, so it is not safe to go on.
		return kit.OperationResultNone, err
	}
	// The Secret exists. If it belongs to another controller, the pods must not use it.
	return kit.OperationResultNone, kit.CheckController(db, existing)
}

// reconcileConfigMap shows the usual way to keep a child. The function that it passes to CreateOrUpdate sets the
// desired fields. CreateOrUpdate then creates the object, updates it if one of those fields differs, or does nothing.
func reconcileConfigMap(c *loop.Context, db *Database, server engine) (kit.OperationResult, error) {
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: db.Namespace, Name: configMapName(db)}}
	return kit.CreateOrUpdate(c, configMap, func() error {
		configMap.Labels = labelsFor(db)
		configMap.Data = map[string]string{"engine": db.Spec.Engine, "port": fmt.Sprint(server.port)}
		return kit.SetControllerReference(db, configMap)
	})
}

// reconcileDeployment keeps the Deployment that runs the servers. The operator creates no pods itself.
// If someone scales the Deployment by hand, this function sets the number of replicas back.
func reconcileDeployment(c *loop.Context, db *Database, server engine) (kit.OperationResult, error) {
	secret := corev1.LocalObjectReference{Name: secretName(db)}
	configMap := corev1.LocalObjectReference{Name: configMapName(db)}
	password := &corev1.EnvVarSource{
		SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: secret, Key: "password"},
	}
	container := corev1.Container{
		Name:  "database",
		Image: server.image,
		Env:   []corev1.EnvVar{{Name: server.passwordVariable, ValueFrom: password}},
		EnvFrom: []corev1.EnvFromSource{
			{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: secret}},
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: configMap}},
		},
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: db.Namespace, Name: db.Name}}
	return kit.CreateOrUpdate(c, deployment, func() error {
		deployment.Labels = labelsFor(db)
		deployment.Spec.Replicas = new(db.Spec.Replicas) // The field is a pointer.
		deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labelsFor(db)}
		deployment.Spec.Template.Labels = labelsFor(db)
		deployment.Spec.Template.Spec.Containers = []corev1.Container{container}
		return kit.SetControllerReference(db, deployment)
	})
}

// reconcileService keeps the Service that gives the pods one address.
// It does not set the cluster IP, so the address that the API server chose stays as it is.
func reconcileService(c *loop.Context, db *Database, server engine) (kit.OperationResult, error) {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: db.Namespace, Name: db.Name}}
	return kit.CreateOrUpdate(c, service, func() error {
		service.Labels = labelsFor(db)
		service.Spec.Selector = labelsFor(db)
		service.Spec.Ports = []corev1.ServicePort{
			{Name: "database", Port: server.port, TargetPort: intstr.FromInt32(server.port)},
		}
		return kit.SetControllerReference(db, service)
	})
}

// updateStatus works out the status from the Deployment, and from the error of this call if there was one.
func updateStatus(c *loop.Context, db *Database, reconcileErr error) error {
	deployment := &appsv1.Deployment{}
	err := kit.Get(c, loop.Key{Namespace: db.Namespace, Name: db.Name}, deployment)
	if kit.IgnoreNotFound(err) != nil {
		// A missing Deployment means that no pod is ready. After any other error, the actual state is unknown.
		return err
	}
	found := err == nil
	db.Status.ObservedGeneration = db.Generation
	db.Status.ReadyReplicas = deployment.Status.ReadyReplicas

	ready := metav1.Condition{
		Type:               "Ready",
		Message:            fmt.Sprintf("%d of %d replicas are ready", db.Status.ReadyReplicas, db.Spec.Replicas),
		ObservedGeneration: db.Generation,
		LastTransitionTime: c.Timestamp(), // The simulated cluster has its own clock.
	}
	switch {
	case reconcileErr != nil:
		// The pods may be running, but the operator could not apply the spec.
		ready.Status, ready.Reason = metav1.ConditionFalse, "Failed"
		ready.Message = reconcileErr.Error()
	case !found || !kit.RolledOut(deployment):
		// Counting ready pods is not enough, because some of them may still run an older spec.
		ready.Status, ready.Reason = metav1.ConditionFalse, "Progressing"
	default:
		// Every pod runs the current spec and is available.
		ready.Status, ready.Reason = metav1.ConditionTrue, "Available"
	}
	// SetStatusCondition keeps the old time unless the condition's status changes, and UpdateStatus sends nothing if
	// nothing changed. Both matter, because each write to the Database causes another call of Reconcile.
	meta.SetStatusCondition(&db.Status.Conditions, ready)
	return kit.UpdateStatus(c, db)
}

// The children's names follow from the Database's name, so every call finds the children that earlier calls created.
func secretName(db *Database) string    { return db.Name + "-credentials" }
func configMapName(db *Database) string { return db.Name + "-config" }

// labelsFor returns the labels of a Database's children and pods. The Deployment and the Service select pods by them.
func labelsFor(db *Database) map[string]string {
	return map[string]string{
		"app.kubernetes.io/instance":   db.Name,
		"app.kubernetes.io/managed-by": operatorName,
	}
}
