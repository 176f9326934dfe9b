// Package certtext prints the parts of a certificate as OpenSSL 3.0 does.
package certtext

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strings"
)

// TimeLayout is the layout of a certificate's dates.
const TimeLayout = "Jan _2 15:04:05 2006 GMT"

// Part returns what a flag of openssl x509 prints: subject, issuer, startdate, enddate, serial or text.
func Part(cert *x509.Certificate, flag string) string {
	switch flag {
	case "subject":
		return "subject=" + name(cert.Subject) + "\n"
	case "issuer":
		return "issuer=" + name(cert.Issuer) + "\n"
	case "startdate":
		return "notBefore=" + cert.NotBefore.UTC().Format(TimeLayout) + "\n"
	case "enddate":
		return "notAfter=" + cert.NotAfter.UTC().Format(TimeLayout) + "\n"
	case "serial":
		return "serial=" + cmp.Or(fmt.Sprintf("%X", cert.SerialNumber.Bytes()), "00") + "\n"
	}
	return text(cert)
}

// Hex returns bytes as 0A:1B.
func Hex(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }

// An outline is text with four spaces for each level.
type outline struct{ strings.Builder }

func (o *outline) line(level int, format string, args ...any) {
	o.WriteString(strings.Repeat("    ", level) + fmt.Sprintf(format, args...) + "\n")
}

func (o *outline) dump(level, width int, data []byte) {
	var rows []string
	for row := range slices.Chunk(data, width) {
		rows = append(rows, strings.ToLower(Hex(row)))
	}
	o.line(level, "%s", strings.Join(rows, ":\n"+strings.Repeat("    ", level)))
}

var signatureNames = map[x509.SignatureAlgorithm]string{
	x509.SHA1WithRSA: "sha1WithRSAEncryption", x509.SHA256WithRSA: "sha256WithRSAEncryption",
	x509.SHA384WithRSA: "sha384WithRSAEncryption", x509.SHA512WithRSA: "sha512WithRSAEncryption",
	x509.ECDSAWithSHA256: "ecdsa-with-SHA256", x509.ECDSAWithSHA384: "ecdsa-with-SHA384",
	x509.ECDSAWithSHA512: "ecdsa-with-SHA512", x509.PureEd25519: "ED25519",
}

func text(cert *x509.Certificate) string {
	var o outline
	signature := cmp.Or(signatureNames[cert.SignatureAlgorithm], cert.SignatureAlgorithm.String())
	o.line(0, "Certificate:")
	o.line(1, "Data:")
	o.line(2, "Version: %d (%#x)", cert.Version, cert.Version-1)
	if serial := cert.SerialNumber; serial.IsInt64() {
		o.line(2, "Serial Number: %d (%#x)", serial, serial)
	} else {
		o.line(2, "Serial Number:")
		o.line(3, "%s", strings.ToLower(Hex(serial.Bytes())))
	}
	o.line(2, "Signature Algorithm: %s", signature)
	o.line(2, "Issuer: %s", name(cert.Issuer))
	o.line(2, "Validity")
	o.line(3, "Not Before: %s", cert.NotBefore.UTC().Format(TimeLayout))
	o.line(3, "Not After : %s", cert.NotAfter.UTC().Format(TimeLayout))
	o.line(2, "Subject: %s", name(cert.Subject))
	o.line(2, "Subject Public Key Info:")
	o.publicKey(cert)
	if len(cert.Extensions) > 0 {
		o.line(2, "X509v3 extensions:")
	}
	for _, extension := range cert.Extensions {
		o.extension(3, cert, extension)
	}
	o.line(1, "Signature Algorithm: %s", signature)
	o.line(1, "Signature Value:")
	o.dump(2, 18, cert.Signature)
	return o.String()
}

var curveNames = map[string]string{
	"P-224": "secp224r1",
	"P-256": "prime256v1",
	"P-384": "secp384r1",
	"P-521": "secp521r1",
}

func (o *outline) publicKey(cert *x509.Certificate) {
	const width = 15
	switch key := cert.PublicKey.(type) {
	case *rsa.PublicKey:
		o.line(3, "Public Key Algorithm: rsaEncryption")
		o.line(4, "Public-Key: (%d bit)", key.N.BitLen())
		o.line(4, "Modulus:")
		// As in DER, a leading zero byte keeps the top bit from being read as a sign.
		o.dump(5, width, key.N.FillBytes(make([]byte, key.N.BitLen()/8+1)))
		o.line(4, "Exponent: %d (%#x)", key.E, key.E)
	case *ecdsa.PublicKey:
		point, _ := key.Bytes()
		o.line(3, "Public Key Algorithm: id-ecPublicKey")
		o.line(4, "Public-Key: (%d bit)", key.Params().BitSize)
		o.line(4, "pub:")
		o.dump(5, width, point)
		o.line(4, "ASN1 OID: %s", curveNames[key.Params().Name])
		o.line(4, "NIST CURVE: %s", key.Params().Name)
	case ed25519.PublicKey:
		o.line(3, "Public Key Algorithm: ED25519")
		o.line(4, "ED25519 Public-Key:")
		o.line(4, "pub:")
		o.dump(5, width, key)
	default:
		o.line(3, "Public Key Algorithm: not decoded in this lab")
	}
}

var attributeNames = map[string]string{
	"2.5.4.3":                    "CN",
	"2.5.4.5":                    "serialNumber",
	"2.5.4.6":                    "C",
	"2.5.4.7":                    "L",
	"2.5.4.8":                    "ST",
	"2.5.4.9":                    "street",
	"2.5.4.10":                   "O",
	"2.5.4.11":                   "OU",
	"2.5.4.17":                   "postalCode",
	"1.2.840.113549.1.9.1":       "emailAddress",
	"0.9.2342.19200300.100.1.25": "DC",
}

func nameOf(names map[string]string, id asn1.ObjectIdentifier) string {
	return cmp.Or(names[id.String()], id.String())
}

func name(n pkix.Name) string {
	var parts []string
	for _, attribute := range n.Names {
		value := printable(fmt.Sprint(attribute.Value))
		if strings.ContainsAny(value, ",+<>;") {
			value = `"` + value + `"`
		}
		parts = append(parts, nameOf(attributeNames, attribute.Type)+" = "+value)
	}
	return strings.Join(parts, ", ")
}

// printable writes each byte that is not printable ASCII as \XX.
func printable(text string) string {
	var out []byte
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' {
			out = fmt.Appendf(out, `\%02X`, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
