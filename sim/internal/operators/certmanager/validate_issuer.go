package certmanager

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// acmeIssuer has the fields of an ACME issuer that the webhook checks.
type acmeIssuer struct {
	Server string `json:"server"`
	Key    struct {
		Name string `json:"name"`
	} `json:"privateKeySecretRef"`
	Solvers []struct {
		HTTP *struct {
			Ingress map[string]any `json:"ingress"`
			Gateway any            `json:"gatewayHTTPRoute"`
		} `json:"http01"`
		DNS any `json:"dns01"`
	} `json:"solvers"`
}

// validateIssuer follows ValidateIssuerConfig, which checks the settings of only the first type of issuer.
func validateIssuer(i, _ *issuer) ([]string, error) {
	var f errorList
	if i.Spec.ACME != nil {
		f.checkACME(i.Spec.ACME)
	} else if i.Spec.CA != nil {
		f.checkCA(i.Spec.CA)
	}
	configured := i.configured()
	first := slices.Index(configured, true)
	f.add(first < 0, field.Required(specPath, "at least one issuer must be configured"))
	for n, name := range []string{"acme", "ca", "selfSigned", "vault", "venafi"} {
		f.add(configured[n] && n > first,
			field.Forbidden(specPath.Child(name), "may not specify more than one issuer type"))
	}
	return f.refusal()
}

func (f *errorList) checkCA(ca *signer) {
	path := specPath.Child("ca")
	f.add(ca.SecretName == "", field.Required(path.Child("secretName"), ""))
	for i, url := range ca.OCSPServers {
		f.add(url == "", field.Invalid(path.Child("ocspServer").Index(i), url,
			"must be a valid URL, e.g., http://ocsp.int-x3.letsencrypt.org"))
	}
	for i, url := range ca.IssuingCertificateURLs {
		f.add(url == "", field.Invalid(path.Child("issuingCertificateURLs").Index(i), url, "must be a valid URL"))
	}
}

func (f *errorList) checkACME(acme *acmeIssuer) {
	path := specPath.Child("acme")
	f.add(acme.Key.Name == "",
		field.Required(path.Child("privateKeySecretRef", "name"), "private key secret name is a required field"))
	f.add(acme.Server == "", field.Required(path.Child("server"), "acme server URL is a required field"))
	for i, solver := range acme.Solvers {
		at := path.Child("solvers").Index(i)
		if http := solver.HTTP; http != nil {
			choices := slices.DeleteFunc([]string{"class", "ingressClassName", "name"}, func(name string) bool {
				return http.Ingress[name] == nil
			})
			f.add(len(choices) > 1, field.Forbidden(at.Child("http01", "ingress"),
				"only one of 'ingressClassName', 'name' or 'class' should be specified"))
			f.add(http.Ingress == nil && http.Gateway == nil,
				field.Required(at.Child("http01"), "no HTTP01 solver type configured"))
			f.add(http.Ingress != nil && http.Gateway != nil,
				field.Required(at.Child("http01"), "only 1 HTTP01 solver type may be configured"))
		}
		f.add(solver.HTTP != nil && solver.DNS != nil,
			field.Forbidden(at, "may not specify more than one solver type in a single solver"))
		f.add(solver.HTTP == nil && solver.DNS == nil, field.Required(at, "no solver type configured"))
	}
}
