package certmanager

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"net/mail"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"oplab/sim/internal/pki"
)

const (
	minDuration    = time.Hour
	minRenewBefore = 5 * time.Minute
	maxCommonName  = 64
)

var specPath = field.NewPath("spec")

// errorList collects the reasons for the webhook to refuse an object.
type errorList struct{ field.ErrorList }

func (f *errorList) add(when bool, err *field.Error) {
	if when {
		f.ErrorList = append(f.ErrorList, err)
	}
}

func (f *errorList) refusal() ([]string, error) {
	if len(f.ErrorList) == 0 {
		return nil, nil
	}
	status := metav1.Status{Code: 403, Reason: metav1.StatusReasonForbidden, Message: f.ToAggregate().Error()}
	return nil, &apierrors.StatusError{ErrStatus: status}
}

func validateCertificate(cert, _ *certificate) ([]string, error) {
	var f errorList
	spec := cert.Spec
	f.add(spec.SecretName == "", field.Required(specPath.Child("secretName"), "must be specified"))
	for _, problem := range validation.IsDNS1123Subdomain(spec.SecretName) {
		f.add(spec.SecretName != "", field.Invalid(specPath.Child("secretName"), spec.SecretName, problem))
	}
	f.checkIssuerRef(spec.IssuerRef)
	f.checkNames(spec)

	f.checkKey(spec)
	f.checkDurations(spec)
	if limit := spec.RevisionHistoryLimit; limit != nil {
		f.add(*limit < 1, field.Invalid(specPath.Child("revisionHistoryLimit"), *limit, "must not be less than 1"))
	}
	f.checkTemplate(spec.SecretTemplate)
	if constraints, path := spec.NameConstraints, specPath.Child("nameConstraints"); constraints != nil {
		f.add(!spec.IsCA, field.Invalid(path, constraints, "isCa should be true when nameConstraints is set"))
		f.add(constraints["permitted"] == nil && constraints["excluded"] == nil,
			field.Invalid(path, constraints, "either permitted or excluded must be set"))
	}
	seen := map[string]bool{}
	for _, format := range spec.AdditionalOutputFormats {
		f.add(seen[format.Type], field.Duplicate(specPath.Child("additionalOutputFormats").Key("type"), format.Type))
		seen[format.Type] = true
	}
	f.checkKeystore(spec.Keystores.JKS, "jks", "JKS")
	f.checkKeystore(spec.Keystores.PKCS12, "pkcs12", "PKCS#12")
	f.add(spec.Renewal.Policy == "Disabled" && len(spec.Renewal.Windows) > 0, field.Forbidden(
		specPath.Child("renewal", "windows"), "windows cannot be set when `renewal.policy` is set to Disabled"))
	return f.refusal()
}

// signaturesFor lists the signature algorithms that suit each algorithm of key.
var signaturesFor = map[string][]string{
	pki.RSA:     {"SHA256WithRSA", "SHA384WithRSA", "SHA512WithRSA"},
	pki.ECDSA:   {"ECDSAWithSHA256", "ECDSAWithSHA384", "ECDSAWithSHA512"},
	pki.Ed25519: {"PureEd25519"},
}

func (f *errorList) checkKey(spec certificateSpec) {
	path := specPath.Child("privateKey", "size")
	algorithm, bits := spec.keyShape()
	f.add(algorithm == pki.RSA && !isKeySize(algorithm, bits),
		field.Invalid(path, bits, "must be between 2048 and 8192 for rsa keyAlgorithm"))
	f.add(algorithm == pki.ECDSA && !isKeySize(algorithm, bits),
		field.NotSupported(path, bits, []string{"256", "384", "521"}))
	signature, allowed := spec.SignatureAlgorithm, signaturesFor[algorithm]
	f.add(signature != "" && !slices.Contains(allowed, signature),
		field.Invalid(specPath.Child("signatureAlgorithm"), signature,
			fmt.Sprintf("for key algorithm %s the allowed signature algorithms are %v", algorithm, allowed)))
}

// checkDurations follows ValidateDuration, which is called only if the spec has a duration or a renewBefore.
func (f *errorList) checkDurations(spec certificateSpec) {
	if spec.Duration == nil && spec.RenewBefore == nil {
		return
	}
	duration := lifetime(spec.Duration)
	f.add(duration < minDuration, field.Invalid(specPath.Child("duration"), int64(duration),
		fmt.Sprint("certificate duration must be greater than ", minDuration)))
	percentage, percentagePath := spec.RenewBeforePercentage, specPath.Child("renewBeforePercentage")
	if spec.RenewBefore != nil {
		before, path := spec.RenewBefore.Duration, specPath.Child("renewBefore")
		if percentage != nil {
			const both = "renewBefore and renewBeforePercentage are mutually exclusive and cannot both be set"
			f.ErrorList = append(f.ErrorList,
				field.Invalid(path, int64(before), both), field.Invalid(percentagePath, *percentage, both))
		}
		f.add(before < minRenewBefore, field.Invalid(path, int64(before),
			fmt.Sprint("certificate renewBefore must be greater than ", minRenewBefore)))
		f.add(before >= duration, field.Invalid(path, int64(before),
			fmt.Sprintf("certificate duration %s must be greater than renewBefore %s", duration, before)))
	}
	if percentage != nil {
		const must = "certificate renewBeforePercentage must result in a renewBefore "
		rest := time.Duration(float64(duration) * float64(100-*percentage) / 100)
		f.add(rest < minRenewBefore,
			field.Invalid(percentagePath, *percentage, must+"greater than "+minRenewBefore.String()))
		f.add(rest >= duration, field.Invalid(percentagePath, *percentage, must+"less than duration"))
	}
}

func (f *errorList) checkTemplate(template secretTemplate) {
	path := specPath.Child("secretTemplate")
	for _, name := range slices.Sorted(maps.Keys(template.Labels)) {
		label := map[string]string{name: template.Labels[name]}
		f.ErrorList = append(f.ErrorList, metavalidation.ValidateLabels(label, path.Child("labels"))...)
	}
	for _, name := range slices.Sorted(maps.Keys(template.Annotations)) {
		f.add(strings.HasPrefix(name, annotationPrefix) && name != annotationInjectable,
			field.Invalid(path.Child("annotations"), name, "cert-manager.io/* annotations are not allowed"))
	}
}

func (f *errorList) checkKeystore(store *keystore, name, title string) {
	if store == nil {
		return
	}
	path := specPath.Child("keystores", name)
	f.add(store.Password != nil && store.PasswordRef != nil, field.Forbidden(path,
		"exactly one of passwordSecretRef and password must be provided for "+title+" keystores; cannot set both"))
	f.add(store.Password == nil && store.PasswordRef == nil, field.Forbidden(path,
		"must set exactly one of passwordSecretRef and password must for "+title+" keystores"))
}

func (f *errorList) checkNames(spec certificateSpec) {
	if spec.LiteralSubject != "" {
		f.add(spec.CommonName != "", field.Invalid(specPath.Child("commonName"), spec.CommonName,
			"When providing a `LiteralSubject` no `commonName` may be provided."))
		f.add(!reflect.ValueOf(spec.Subject).IsZero(), field.Invalid(specPath.Child("subject"), spec.Subject,
			"When providing a `LiteralSubject` no `Subject` properties may be provided."))
		_, err := parseSubject(spec.LiteralSubject)
		f.add(err != nil, field.Invalid(specPath.Child("literalSubject"), spec.LiteralSubject, fmt.Sprint(err)))
	}
	commonName := cmp.Or(spec.names().Subject.CommonName, spec.CommonName)
	names := len(spec.DNSNames) + len(spec.EmailAddresses) + len(spec.IPAddresses) + len(spec.OtherNames) +
		len(spec.URIs)
	f.add(commonName == "" && names == 0, field.Invalid(specPath, "",
		"at least one of commonName (from the commonName field or from a literalSubject), dnsNames, emailSANs, "+
			"ipAddresses, otherNames, or uriSANs must be set"))
	f.add(len(commonName) > maxCommonName, field.TooLong(specPath.Child("commonName"), commonName, maxCommonName))
	for i, text := range spec.IPAddresses {
		f.add(net.ParseIP(text) == nil,
			field.Invalid(specPath.Child("ipAddresses").Index(i), text, "invalid IP address"))
	}
	for i, text := range spec.EmailAddresses {
		path := specPath.Child("emailAddresses").Index(i)
		parsed, err := mail.ParseAddress(text)
		f.add(err != nil, field.Invalid(path, text, fmt.Sprint("invalid email address: ", err)))
		f.add(err == nil && parsed.Address != text, field.Invalid(path, text,
			"invalid email address: make sure the supplied value only contains the email address itself"))
	}
}

func (f *errorList) checkIssuerRef(ref issuerRef) {
	f.add(ref.Name == "", field.Required(specPath.Child("issuerRef", "name"), "must be specified"))
	message := "must be one of Issuer or ClusterIssuer"
	full := ref.withDefaults()
	if ref.Group == "" {
		message += " (did you forget to set spec.issuerRef.kind.group?)"
	}
	f.add(full.Group == group.Group && full.Kind != "Issuer" && full.Kind != "ClusterIssuer",
		field.Invalid(specPath.Child("issuerRef", "kind"), ref.Kind, message))
}

func validateRequest(r, old *request) ([]string, error) {
	var f errorList
	f.checkIssuerRef(r.Spec.IssuerRef)
	_, err := x509.ParseCertificateRequest(pki.Decode(r.Spec.Request))
	f.add(err != nil,
		field.Invalid(specPath.Child("request"), field.OmitValueType{}, "error decoding certificate request PEM block"))
	conditions := field.NewPath("status", "conditions")
	for _, decision := range []string{approved, denied} {
		before, now := old.Status.Conditions.Get(decision), r.Status.Conditions.Get(decision)
		f.add(before.Type != "" && !reflect.DeepEqual(before, now),
			field.Forbidden(conditions, "'"+decision+"' condition may not be modified once set"))
	}
	f.add(r.Status.Conditions.Is(approved) && r.Status.Conditions.Is(denied),
		field.Forbidden(conditions, "both 'Denied' and 'Approved' conditions cannot coexist"))
	f.add(old.UID != "" && !reflect.DeepEqual(r.Spec, old.Spec),
		field.Forbidden(specPath, "cannot change spec after creation"))
	return f.refusal()
}
