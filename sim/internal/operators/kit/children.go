package kit

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// Child returns the metadata of an object that owner controls, in owner's namespace.
func Child(owner metav1.Object, name string, set labels.Set) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       owner.GetNamespace(),
		Name:            name,
		Labels:          set,
		OwnerReferences: loop.ControlledBy(owner),
	}
}

// SharedBy returns an owner reference that does not make owner the controller, so an object may have several.
func SharedBy(owner metav1.Object) metav1.OwnerReference {
	apiVersion, kind := object.TypeOf(owner).Kind.ToAPIVersionAndKind()
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: owner.GetName(), UID: owner.GetUID()}
}

// Template returns a pod template with the labels of meta, and the selector that finds its pods.
func Template(meta metav1.ObjectMeta, pod corev1.PodSpec) (*metav1.LabelSelector, corev1.PodTemplateSpec) {
	selector := &metav1.LabelSelector{MatchLabels: meta.Labels}
	return selector, corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: pod}
}

// Deployment returns a Deployment whose pods have the labels of meta.
func Deployment(meta metav1.ObjectMeta, replicas int32, pod corev1.PodSpec) *appsv1.Deployment {
	selector, template := Template(meta, pod)
	return &appsv1.Deployment{
		ObjectMeta: meta,
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector, Template: template},
	}
}

// StatefulSet returns a StatefulSet whose pods have the labels of meta, and start in parallel.
func StatefulSet(meta metav1.ObjectMeta, service string, replicas int32, pod corev1.PodSpec) *appsv1.StatefulSet {
	selector, template := Template(meta, pod)
	return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		Replicas:            &replicas,
		Selector:            selector,
		Template:            template,
		ServiceName:         service,
		PodManagementPolicy: appsv1.ParallelPodManagement,
	}}
}

// Running returns the spec of a pod with one container.
func Running(account, container, image string) corev1.PodSpec {
	return corev1.PodSpec{ServiceAccountName: account, Containers: []corev1.Container{{Name: container, Image: image}}}
}

// Containers returns one container for each name, all with the same image.
func Containers(image string, names ...string) (containers []corev1.Container) {
	for _, name := range names {
		containers = append(containers, corev1.Container{Name: name, Image: image})
	}
	return containers
}

// SecretVolume returns a volume that holds a Secret.
func SecretVolume(name, secret string) corev1.Volume {
	source := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}
	return corev1.Volume{Name: name, VolumeSource: source}
}

// Port returns a Service port whose target port has the same number.
func Port(name string, number int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: number, TargetPort: intstr.FromInt32(number)}
}

// Service returns a Service that has a cluster IP.
func Service(meta metav1.ObjectMeta, selector labels.Set, ports ...corev1.ServicePort) *corev1.Service {
	return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Selector: selector, Ports: ports}}
}

// Headless returns a Service that has no cluster IP, so its DNS name resolves to its pods.
func Headless(meta metav1.ObjectMeta, selector labels.Set, ports ...corev1.ServicePort) *corev1.Service {
	service := Service(meta, selector, ports...)
	service.Spec.ClusterIP = corev1.ClusterIPNone
	return service
}

// Secret returns a Secret that holds the given keys and values.
func Secret(meta metav1.ObjectMeta, texts map[string]string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{}}
	for key, text := range texts {
		secret.Data[key] = []byte(text)
	}
	return secret
}

// Account returns the subjects of a binding for one ServiceAccount.
func Account(namespace, name string) []rbacv1.Subject {
	return []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}}
}

// ClusterBinding returns a binding that gives a ServiceAccount the ClusterRole with the same name as the binding.
func ClusterBinding(meta metav1.ObjectMeta, namespace, account string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: meta.Name},
		Subjects:   Account(namespace, account),
	}
}

// Binding returns a binding that gives a Role or a ClusterRole to a ServiceAccount in the binding's namespace.
func Binding(meta metav1.ObjectMeta, kind, role, account string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role},
		Subjects:   Account(meta.Namespace, account),
	}
}

// RolledOut reports whether a Deployment exists, and all its pods are up to date and available.
func RolledOut(d *appsv1.Deployment) bool {
	if d == nil || d.Status.ObservedGeneration != d.Generation {
		return false
	}
	want := *d.Spec.Replicas
	return d.Status.UpdatedReplicas == want && d.Status.AvailableReplicas == want && d.Status.Replicas == want
}
