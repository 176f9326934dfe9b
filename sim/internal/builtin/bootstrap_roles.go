package builtin

import (
	"embed"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

//go:embed roles
var roleFiles embed.FS

// defaultAccess returns the default ClusterRoles, with their bindings and the controllers' ServiceAccounts.
func defaultAccess() (objects []metav1.Object, err error) {
	var roles []struct {
		rbacv1.ClusterRole
		Subjects []rbacv1.Subject `json:"subjects"`
	}
	var text []byte
	files, _ := roleFiles.ReadDir("roles") // Reading embedded files cannot fail.
	for _, file := range files {
		data, _ := roleFiles.ReadFile("roles/" + file.Name())
		text = append(text, data...)
	}
	if err := yaml.UnmarshalStrict(text, &roles); err != nil {
		return nil, err
	}
	for _, role := range roles {
		meta := metav1.ObjectMeta{Name: role.Name}
		metav1.SetMetaDataLabel(&meta, "kubernetes.io/bootstrapping", "rbac-defaults")
		metav1.SetMetaDataAnnotation(&meta, rbacv1.AutoUpdateAnnotationKey, "true")
		if account, found := strings.CutPrefix(role.Name, "system:controller:"); found {
			const namespace = metav1.NamespaceSystem
			role.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: account}}
			accountMeta := metav1.ObjectMeta{Namespace: namespace, Name: account}
			objects = append(objects, &corev1.ServiceAccount{ObjectMeta: accountMeta})
		}
		ownLabels := role.Labels
		role.Labels = maps.Clone(meta.Labels)
		maps.Copy(role.Labels, ownLabels)
		role.Annotations = maps.Clone(meta.Annotations)
		objects = append(objects, &role.ClusterRole)
		if len(role.Subjects) > 0 {
			objects = append(objects, &rbacv1.ClusterRoleBinding{
				ObjectMeta: *meta.DeepCopy(),
				Subjects:   role.Subjects,
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
			})
		}
	}
	// Operators that serve metrics or an API of their own bind themselves to this Role.
	return append(objects, &rbacv1.Role{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceSystem,
			Name:      "extension-apiserver-authentication-reader",
		},
		Rules: []rbacv1.PolicyRule{
			{
				APIGroups:     []string{""},
				Resources:     []string{"configmaps"},
				ResourceNames: []string{"extension-apiserver-authentication"},
				Verbs:         []string{"get", "list", "watch"},
			},
		},
	}), nil
}
