package certmanager

import (
	"cmp"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// subjectPart matches one attribute of a distinguished name. A backslash protects the next character.
	subjectPart = regexp.MustCompile(`(?:\\.|[^,+\\])+`)
	escaped     = regexp.MustCompile(`\\(.)`)
)

// attributeIDs has the object identifiers of the attributes that may be given by name.
var attributeIDs = map[string]string{
	"CN":           "2.5.4.3",
	"SERIALNUMBER": "2.5.4.5",
	"C":            "2.5.4.6",
	"L":            "2.5.4.7",
	"ST":           "2.5.4.8",
	"STREET":       "2.5.4.9",
	"O":            "2.5.4.10",
	"OU":           "2.5.4.11",
	"UID":          "0.9.2342.19200300.100.1.1",
	"DC":           "0.9.2342.19200300.100.1.25",
}

// parseSubject reads a distinguished name such as CN=web,O=Shop. A certificate has the attributes in reverse order.
func parseSubject(literal string) (name pkix.Name, err error) {
	var sequence pkix.RDNSequence
	for _, part := range slices.Backward(subjectPart.FindAllString(literal, -1)) {
		attribute, value, complete := strings.Cut(part, "=")
		attribute = strings.TrimSpace(attribute)
		value = escaped.ReplaceAllString(strings.TrimSpace(value), "$1")
		switch id := parseIdentifier(cmp.Or(attributeIDs[attribute], attribute)); {
		case !complete:
			return pkix.Name{}, errors.New("DN ended with incomplete type, value pair")
		case id == nil:
			//nolint:staticcheck // It is the real webhook's text.
			err = fmt.Errorf("Literal subject contains unrecognized key with value [%s]", value)
		default:
			sequence = append(sequence, pkix.RelativeDistinguishedNameSET{{Type: id, Value: value}})
		}
	}
	name.FillFromRDNSequence(&sequence)
	name.ExtraNames = name.Names // Only these are written in their given order.
	return name, err
}

// parseIdentifier reads an object identifier such as 2.5.4.12, or returns nil.
func parseIdentifier(text string) (id asn1.ObjectIdentifier) {
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		id = append(id, number)
	}
	return id
}
