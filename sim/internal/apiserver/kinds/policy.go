package kinds

import admissionv1 "k8s.io/api/admissionregistration/v1"

var validatingPolicies = kind[admissionv1.ValidatingAdmissionPolicy]{clusterScoped: true}

var validatingPolicyBindings = kind[admissionv1.ValidatingAdmissionPolicyBinding]{clusterScoped: true}

var mutatingPolicies = kind[admissionv1.MutatingAdmissionPolicy]{clusterScoped: true}

var mutatingPolicyBindings = kind[admissionv1.MutatingAdmissionPolicyBinding]{clusterScoped: true}
