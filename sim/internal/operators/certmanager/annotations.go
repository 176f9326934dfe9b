package certmanager

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/pki"
)

const annotationPrefix = "cert-manager.io/"

// setter reads an annotation's value into a field of a Certificate.
type setter func(value string) error

// applyAnnotations sets the fields that an Ingress's annotations stand for. It follows translateAnnotations.
func applyAnnotations(spec *certificateSpec, annotations map[string]string) error {
	subject, key := &spec.Subject, &spec.PrivateKey
	// The order matters, because the key's size is checked against its algorithm.
	for _, annotation := range []struct {
		name string
		set  setter
	}{
		{"common-name", setText(&spec.CommonName)},
		{"alt-names", addItems(&spec.DNSNames)},
		{"ip-sans", addItems(&spec.IPAddresses)},
		{"email-sans", addItems(&spec.EmailAddresses)},
		{"subject-organizations", addItems(&subject.Organizations)},
		{"subject-organizationalunits", addItems(&subject.OrganizationalUnits)},
		{"subject-countries", addItems(&subject.Countries)},
		{"subject-provinces", addItems(&subject.Provinces)},
		{"subject-localities", addItems(&subject.Localities)},
		{"subject-postalcodes", addItems(&subject.PostalCodes)},
		{"subject-streetaddresses", addItems(&subject.StreetAddresses)},
		{"subject-serialnumber", setText(&subject.SerialNumber)},
		{"duration", setDuration(&spec.Duration)},
		{"renew-before", setDuration(&spec.RenewBefore)},
		{"renew-before-percentage", setNumber(&spec.RenewBeforePercentage)},
		{"usages", setUsages(&spec.Usages)},
		{"revision-history-limit", setNumber(&spec.RevisionHistoryLimit)},
		{"private-key-algorithm", setChoice(&key.Algorithm, "algorithm", pki.RSA, pki.ECDSA, pki.Ed25519)},
		{"private-key-encoding", setChoice(&key.Encoding, "encoding", "PKCS1", "PKCS8")},
		{"private-key-size", setKeySize(spec)},
		{"private-key-rotation-policy", setChoice(&key.RotationPolicy, "rotation policy", "Never", "Always")},
		{"secret-template", setTemplate(&spec.SecretTemplate)},
	} {
		name := annotationPrefix + annotation.name
		if value, found := annotations[name]; found {
			if err := annotation.set(value); err != nil {
				return fmt.Errorf("invalid ingress annotation %q: %w", name, err)
			}
		}
	}
	return nil
}

func setText(field *string) setter {
	return func(value string) error {
		*field = value
		return nil
	}
}

// addItems reads a list that is separated by commas. An item in double quotes may contain commas.
func addItems(field *[]string) setter {
	return func(value string) error {
		if value == "" {
			return nil
		}
		items, err := csv.NewReader(strings.NewReader(value)).Read()
		*field = append(*field, items...)
		return err
	}
}

func setDuration(field **metav1.Duration) setter {
	return func(value string) error {
		duration, err := time.ParseDuration(value)
		*field = &metav1.Duration{Duration: duration}
		return err
	}
}

func setNumber(field **int) setter {
	return func(value string) error {
		number, err := strconv.ParseInt(value, 10, 32)
		*field = new(int(number))
		return err
	}
}

func setUsages(field *[]string) setter {
	return func(value string) error {
		*field = nil
		for item := range strings.SplitSeq(value, ",") {
			usage := strings.TrimSpace(item)
			if _, extended := extendedUsages[usage]; !extended && keyUsages[usage] == 0 {
				return fmt.Errorf("invalid key usage name %q", item)
			}
			*field = append(*field, usage)
		}
		return nil
	}
}

func setChoice(field *string, what string, choices ...string) setter {
	return func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("invalid private key %s %q", what, value)
		}
		*field = value
		return nil
	}
}

func setKeySize(spec *certificateSpec) setter {
	return func(value string) (err error) {
		if spec.PrivateKey.Size, err = strconv.Atoi(value); err != nil {
			return err
		}
		if algorithm, bits := spec.keyShape(); !isKeySize(algorithm, bits) {
			return fmt.Errorf("invalid private key size for %s algorithm %q", algorithm, value)
		}
		return nil
	}
}

func setTemplate(field *secretTemplate) setter {
	return func(value string) error {
		decoder := json.NewDecoder(strings.NewReader(value))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(field); err != nil {
			return fmt.Errorf("error parsing secret template JSON: %w", err)
		}
		for _, name := range slices.Sorted(maps.Keys(field.Annotations)) {
			if strings.HasPrefix(name, annotationPrefix) {
				return fmt.Errorf("secretTemplate must not have cert-manager.io/ annotations: %q", name)
			}
		}
		return nil
	}
}
