package certmanager

import (
	"crypto/x509"
	"fmt"
	"net"
	"net/mail"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

	size := spec.PrivateKey.Size
	sizePath := specPath.Child("privateKey", "size")
	algorithm, bits := spec.keyShape()
	f.add(algorithm == pki.RSA && (bits < 2048 || bits > 8192),
		field.Invalid(sizePath, size, "must be between 2048 and 8192 for rsa keyAlgorithm"))
	f.add(algorithm == pki.ECDSA && !slices.Contains([]int{256, 384, 521}, bits),
		field.NotSupported(sizePath, size, []string{"256", "384", "521"}))

	duration := lifetime(spec.Duration)
	f.add(duration < minDuration, field.Invalid(specPath.Child("duration"), int64(duration),
		fmt.Sprint("certificate duration must be greater than ", minDuration)))
	if before := spec.RenewBefore; before != nil {
		invalid := func(message string) *field.Error {
			return field.Invalid(specPath.Child("renewBefore"), int64(before.Duration), message)
		}
		f.add(spec.RenewBeforePercentage != 0,
			invalid("renewBefore and renewBeforePercentage are mutually exclusive and cannot both be set"))
		f.add(before.Duration < minRenewBefore,
			invalid(fmt.Sprint("certificate renewBefore must be greater than ", minRenewBefore)))
		f.add(before.Duration >= duration,
			invalid(fmt.Sprintf("certificate duration %s must be greater than renewBefore %s",
				duration, before.Duration)))
	}
	if limit := spec.RevisionHistoryLimit; limit != nil {
		f.add(*limit < 1, field.Invalid(specPath.Child("revisionHistoryLimit"), *limit, "must not be less than 1"))
	}
	return f.refusal()
}

func (f *errorList) checkNames(spec certificateSpec) {
	if spec.LiteralSubject != "" {
		_, err := parseSubject(spec.LiteralSubject)
		f.add(err != nil, field.Invalid(specPath.Child("literalSubject"), spec.LiteralSubject, fmt.Sprint(err)))
	}
	commonName := spec.names().Subject.CommonName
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
		_, err := mail.ParseAddress(text)
		f.add(err != nil,
			field.Invalid(specPath.Child("emailAddresses").Index(i), text, fmt.Sprint("invalid email address: ", err)))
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
	f.add(old.UID != "" && !reflect.DeepEqual(r.Spec, old.Spec),
		field.Forbidden(specPath, "cannot change spec after creation"))
	return f.refusal()
}

func validateIssuer(i, _ *issuer) ([]string, error) {
	var f errorList
	configured := i.configured()
	first := slices.Index(configured, true)
	f.add(first < 0, field.Required(specPath, "at least one issuer must be configured"))
	for n, name := range []string{"acme", "ca", "selfSigned", "vault", "venafi"} {
		f.add(configured[n] && n > first,
			field.Forbidden(specPath.Child(name), "may not specify more than one issuer type"))
	}
	return f.refusal()
}
