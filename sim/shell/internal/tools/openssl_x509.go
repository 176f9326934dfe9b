package tools

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"oplab/sim/internal/pki"
	"oplab/sim/shell/internal/tools/certtext"
)

func opensslX509(f *pflag.FlagSet) action {
	in := f.String("in", "-", "read the certificate from `FILE`")
	noOut := f.Bool("noout", false, "do not print the certificate itself")
	// The requested parts are printed in the order of the flags, and each part is printed once.
	var asked []string
	ask := func(name string) {
		asked = append(slices.DeleteFunc(asked, func(s string) bool { return s == name }), name)
	}
	for _, part := range [][2]string{
		{"text", "all of it, for people"},
		{"subject", "whom it names"},
		{"issuer", "who signed it"},
		{"startdate", "when it starts"},
		{"enddate", "when it ends"},
		{"serial", "its serial number"},
		{"fingerprint", "its SHA-1 digest"},
	} {
		f.BoolFunc(part[0], "print "+part[1], func(string) error {
			ask(part[0])
			return nil
		})
	}
	f.BoolFunc("dates", "print when it starts and ends", func(string) error {
		ask("startdate")
		ask("enddate")
		return nil
	})
	var extensions []string
	f.Func("ext", "print the extensions in `LIST`, such as subjectAltName,keyUsage", func(list string) error {
		extensions = strings.Split(list, ",")
		ask("ext")
		return nil
	})
	useSHA256 := f.Bool("sha256", false, "use SHA-256 for the fingerprint")
	checkEnd := f.Uint32("checkend", 0, "fail if it ends within `SECONDS`")
	out := f.String("out", "/dev/stdout", "write the certificate to `FILE`")
	isRequest := f.Bool("req", false, "read a certificate signing request, and sign it")
	sign := signingFlags(f)
	return func(r *run) error {
		if err := r.expect(0, 0); err != nil {
			return err
		}
		if *isRequest && len(asked) > 0 {
			return errors.New("in this lab, sign with -req first, and read the certificate with a second command")
		}
		if *isRequest {
			return sign(r, *in, *out)
		}
		cert, err := readCertificate(r, *in)
		if err != nil {
			return err
		}
		for _, part := range asked {
			switch part {
			case "ext":
				if text := certtext.Extensions(cert, extensions); text != "" {
					r.print(text)
				} else {
					r.note("No extensions in certificate")
				}
			case "fingerprint":
				r.print(fingerprint(cert, *useSHA256), "\n")
			default:
				r.print(certtext.Part(cert, part))
			}
		}
		switch {
		case f.Changed("checkend") && cert.NotAfter.After(r.Clock.Now().Add(time.Duration(*checkEnd)*time.Second)):
			r.print("Certificate will not expire\n")
		case f.Changed("checkend"):
			r.print("Certificate will expire\n")
			r.status = 1
		case !*noOut:
			return writePEM(r, *out, pki.Encode("CERTIFICATE", cert.Raw))
		}
		return nil
	}
}

// readCertificate returns the first certificate of a PEM file, or the certificate of a DER file.
func readCertificate(r *run, name string) (*x509.Certificate, error) {
	data, err := r.readAll(name)
	if name == "-" {
		name = "<stdin>"
	}
	if err != nil {
		return nil, fmt.Errorf("could not open %s: %w", label(name), err)
	}
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			data = block.Bytes
			break
		}
	}
	cert, err := x509.ParseCertificate(data)
	if err != nil {
		return nil, fmt.Errorf("could not read certificate from %s", label(name))
	}
	return cert, nil
}

func fingerprint(cert *x509.Certificate, useSHA256 bool) string {
	if useSHA256 {
		digest := sha256.Sum256(cert.Raw)
		return "sha256 Fingerprint=" + certtext.Hex(digest[:])
	}
	digest := sha1.Sum(cert.Raw)
	return "SHA1 Fingerprint=" + certtext.Hex(digest[:])
}
