package certtext

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// An extensionKind has an extension's name for -ext, its heading, and a function that lists its contents.
type extensionKind struct {
	name, heading string
	items         func(cert *x509.Certificate, value []byte) []string
}

var extensionKinds = map[string]extensionKind{
	"2.5.29.14": {"subjectKeyIdentifier", "X509v3 Subject Key Identifier", subjectKeyID},
	"2.5.29.35": {"authorityKeyIdentifier", "X509v3 Authority Key Identifier", authorityKeyID},
	"2.5.29.15": {"keyUsage", "X509v3 Key Usage", keyUsages},
	"2.5.29.17": {"subjectAltName", "X509v3 Subject Alternative Name", alternativeNames},
	"2.5.29.19": {"basicConstraints", "X509v3 Basic Constraints", constraints},
	"2.5.29.37": {"extendedKeyUsage", "X509v3 Extended Key Usage", extendedUsages},
}

// Extensions returns the text of the certificate's extensions that are listed in names, such as "subjectAltName".
func Extensions(cert *x509.Certificate, names []string) string {
	var o outline
	for _, extension := range cert.Extensions {
		if kind, known := extensionKinds[extension.Id.String()]; known && slices.Contains(names, kind.name) {
			o.extension(0, cert, extension)
		}
	}
	return o.String()
}

func (o *outline) extension(level int, cert *x509.Certificate, extension pkix.Extension) {
	heading := extension.Id.String()
	items := []string{"not decoded in this lab"}
	critical := ""
	if kind, known := extensionKinds[heading]; known {
		heading, items = kind.heading, kind.items(cert, extension.Value)
	}
	if extension.Critical {
		critical = "critical"
	}
	o.line(level, "%s: %s", heading, critical)
	o.line(level+1, "%s", printable(strings.Join(items, ", ")))
}

func subjectKeyID(cert *x509.Certificate, _ []byte) []string { return []string{Hex(cert.SubjectKeyId)} }

func authorityKeyID(cert *x509.Certificate, _ []byte) []string {
	return []string{Hex(cert.AuthorityKeyId)}
}

func keyUsages(cert *x509.Certificate, _ []byte) (items []string) {
	for bit, usage := range []string{
		"Digital Signature", "Non Repudiation", "Key Encipherment", "Data Encipherment", "Key Agreement",
		"Certificate Sign", "CRL Sign", "Encipher Only", "Decipher Only",
	} {
		if cert.KeyUsage&(1<<bit) != 0 {
			items = append(items, usage)
		}
	}
	return items
}

func constraints(cert *x509.Certificate, _ []byte) []string {
	items := []string{strings.ToUpper(fmt.Sprint("CA:", cert.IsCA))}
	if cert.MaxPathLen >= 0 {
		items = append(items, fmt.Sprint("pathlen:", cert.MaxPathLen))
	}
	return items
}

var usageNames = map[string]string{
	"1.3.6.1.5.5.7.3.1": "TLS Web Server Authentication",
	"1.3.6.1.5.5.7.3.2": "TLS Web Client Authentication",
	"1.3.6.1.5.5.7.3.3": "Code Signing",
	"1.3.6.1.5.5.7.3.4": "E-mail Protection",
	"2.5.29.37.0":       "Any Extended Key Usage",
}

func extendedUsages(_ *x509.Certificate, value []byte) (items []string) {
	var usages []asn1.ObjectIdentifier
	_, _ = asn1.Unmarshal(value, &usages) // Package x509 has already checked that it parses.
	for _, usage := range usages {
		items = append(items, nameOf(usageNames, usage))
	}
	return items
}

// alternativeNames reads the extension itself, because package x509 sorts the names by kind.
func alternativeNames(_ *x509.Certificate, value []byte) (items []string) {
	const email, dns, uri, ip = 1, 2, 6, 7
	var names []asn1.RawValue
	_, _ = asn1.Unmarshal(value, &names)
	for _, name := range names {
		item := "othername:<unsupported>"
		if kind := map[int]string{email: "email:", dns: "DNS:", uri: "URI:"}[name.Tag]; kind != "" {
			item = kind + string(name.Bytes)
		} else if address, valid := netip.AddrFromSlice(name.Bytes); valid && name.Tag == ip {
			item = "IP Address:" + address.String()
		}
		items = append(items, item)
	}
	return items
}
