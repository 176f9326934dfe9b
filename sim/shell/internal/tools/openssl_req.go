package tools

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"strings"

	"github.com/spf13/pflag"

	"oplab/sim/internal/pki"
	"oplab/sim/shell/internal/tools/certtext"
)

const defaultDays = 30

func opensslReq(f *pflag.FlagSet) action {
	isNew := f.Bool("new", false, "make a request")
	selfSigned := f.Bool("x509", false, "make a self-signed certificate instead of a request")
	keyFile := f.String("key", "", "use the private key in `FILE`")
	newKey := f.String("newkey", "", "make a key of `TYPE`, such as rsa:2048, which is only for practice")
	keyOut := f.String("keyout", "privkey.pem", "write the new key to `FILE`")
	plain := f.Bool("nodes", false, "do not encrypt the new key")
	f.BoolVar(plain, "noenc", false, "the same as -nodes")
	subject := f.String("subj", "", "the subject's `NAME`, such as /CN=dana/O=developers")
	extensions := f.StringArray("addext", nil, "add an `EXTENSION`, such as subjectAltName=DNS:example.com")
	days := f.Uint16("days", defaultDays, "make the certificate last `N` days")
	f.Bool("sha256", false, "sign with SHA-256, as is always done")
	in := f.String("in", "-", "read a request from `FILE`")
	out := f.String("out", "/dev/stdout", "write to `FILE`")
	showSubject := f.Bool("subject", false, "print the subject of the request that is read")
	noOut := f.Bool("noout", false, "do not print the request that is read")
	return func(r *run) error {
		if err := r.expect(0, 0); err != nil {
			return err
		}
		if !*isNew && !*selfSigned && *newKey == "" {
			return showRequest(r, *in, *out, *showSubject, *noOut)
		}
		request, err := newRequest(*subject, *extensions)
		if err != nil {
			return err
		}
		var key crypto.Signer
		switch algorithm, bits, _ := strings.Cut(cmp.Or(*newKey, "rsa"), ":"); {
		case *keyFile != "":
			key, err = readKey(r, *keyFile)
		case algorithm != "rsa":
			err = fmt.Errorf("-newkey %s is not supported in this lab; use rsa:2048", *newKey)
		case !*plain:
			err = errors.New("an encrypted key is not supported in this lab; add -nodes")
		default:
			key, err = newRSAKey(r, cmp.Or(bits, defaultKeyBits), *keyOut, true)
		}
		if err != nil {
			return err
		}
		if *selfSigned {
			template := certificateFor(r, request, *days)
			template.DNSNames, template.IPAddresses = request.DNSNames, request.IPAddresses
			template.BasicConstraintsValid, template.IsCA = true, true
			return writeCertificate(r, *out, template, template, key.Public(), key)
		}
		der, err := x509.CreateCertificateRequest(nil, request, key)
		if err != nil {
			return err
		}
		return writePEM(r, *out, pki.Encode("CERTIFICATE REQUEST", der))
	}
}

func showRequest(r *run, in, out string, showSubject, noOut bool) error {
	request, err := readRequest(r, in)
	if err == nil && showSubject {
		r.print(certtext.Part(&x509.Certificate{Subject: request.Subject}, "subject"))
	}
	if err != nil || noOut {
		return err
	}
	return writePEM(r, out, pki.Encode("CERTIFICATE REQUEST", request.Raw))
}

func readRequest(r *run, name string) (*x509.CertificateRequest, error) {
	text, err := r.readAll(name)
	if err != nil {
		return nil, fmt.Errorf("could not open %s: %w", label(name), err)
	}
	request, err := x509.ParseCertificateRequest(pki.Decode(text))
	if err != nil {
		return nil, fmt.Errorf("could not read certificate request from %s", label(name))
	}
	return request, nil
}

// attributeTypes holds the parts that a subject may have.
var attributeTypes = map[string]asn1.ObjectIdentifier{
	"CN": {2, 5, 4, 3}, "C": {2, 5, 4, 6}, "L": {2, 5, 4, 7},
	"ST": {2, 5, 4, 8}, "O": {2, 5, 4, 10}, "OU": {2, 5, 4, 11},
}

// newRequest reads the values of -subj and -addext.
func newRequest(subject string, extensions []string) (*x509.CertificateRequest, error) {
	if !strings.HasPrefix(subject, "/") {
		return nil, errors.New("the lab does not ask for the subject; give it as in -subj /CN=dana/O=developers")
	}
	request := &x509.CertificateRequest{}
	for part := range strings.FieldsFuncSeq(subject, func(c rune) bool { return c == '/' }) {
		name, value, _ := strings.Cut(part, "=")
		if attributeTypes[name] == nil || value == "" {
			const format = "%s in a subject is not supported in this lab; give a value to CN, O, OU, C, ST or L"
			return nil, fmt.Errorf(format, quote(part))
		}
		attribute := pkix.AttributeTypeAndValue{Type: attributeTypes[name], Value: value}
		request.Subject.ExtraNames = append(request.Subject.ExtraNames, attribute)
	}
	for _, extension := range extensions {
		names, isAltName := strings.CutPrefix(strings.ReplaceAll(extension, " ", ""), "subjectAltName=")
		for name := range strings.SplitSeq(names, ",") {
			kind, value, _ := strings.Cut(name, ":")
			address, _ := netip.ParseAddr(value)
			switch {
			case isAltName && kind == "DNS":
				request.DNSNames = append(request.DNSNames, value)
			case isAltName && kind == "IP" && address.IsValid():
				request.IPAddresses = append(request.IPAddresses, address.AsSlice())
			default:
				const format = "%s is not supported in this lab; use subjectAltName=DNS:NAME,IP:ADDRESS"
				return nil, fmt.Errorf(format, quote(extension))
			}
		}
	}
	return request, nil
}

// certificateFor returns the template of a certificate that has a request's subject, and none of its extensions.
func certificateFor(r *run, request *x509.CertificateRequest, days uint16) *x509.Certificate {
	const serialBytes = 19
	now := r.Clock.Now()
	return &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(chanceOf(r).Bytes(serialBytes)),
		Subject:      request.Subject,
		RawSubject:   request.RawSubject,
		NotBefore:    now,
		NotAfter:     now.AddDate(0, 0, int(days)),
	}
}

func writeCertificate(
	r *run, out string, template, issuer *x509.Certificate, public crypto.PublicKey, signer crypto.Signer,
) error {
	der, err := x509.CreateCertificate(nil, template, issuer, public, signer)
	if err != nil {
		return err
	}
	return writePEM(r, out, pki.Encode("CERTIFICATE", der))
}

// signingFlags declares the flags of openssl x509 -req. Its result signs the request that is in a file.
func signingFlags(f *pflag.FlagSet) func(r *run, in, out string) error {
	authority := f.String("CA", "", "with -req, the issuer's certificate is in `FILE`")
	keyFile := f.String("CAkey", "", "with -req, the issuer's key is in `FILE`")
	f.StringVar(keyFile, "signkey", "", "with -req, make a self-signed certificate with the key in `FILE`")
	f.Bool("CAcreateserial", false, "choose a random serial number, as is always done")
	days := f.Uint16("days", defaultDays, "with -req, make the certificate last `N` days")
	return func(r *run, in, out string) error {
		if *authority == "" && *keyFile == "" {
			return usageErrorf("-req needs -CA and -CAkey, or -signkey")
		}
		request, err := readRequest(r, in)
		if err != nil {
			return err
		}
		key, err := readKey(r, cmp.Or(*keyFile, *authority))
		if err != nil {
			return err
		}
		template := certificateFor(r, request, *days)
		issuer, public := template, key.Public()
		if *authority != "" {
			public = request.PublicKey
			issuer, err = readCertificate(r, *authority)
		}
		if err = cmp.Or(err, request.CheckSignature()); err != nil {
			return err
		}
		subject := certtext.Part(&x509.Certificate{Subject: request.Subject}, "subject")
		r.note("Certificate request self-signature ok\n%s", chomp(subject))
		return writeCertificate(r, out, template, issuer, public, key)
	}
}
