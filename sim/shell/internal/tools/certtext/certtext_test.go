package certtext

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"testing"
	"time"
)

func TestPart(t *testing.T) {
	cert := &x509.Certificate{
		SerialNumber: big.NewInt(0x0a1b),
		NotAfter:     time.Date(2030, time.March, 9, 14, 5, 6, 0, time.UTC),
		Subject: pkix.Name{Names: []pkix.AttributeTypeAndValue{
			{Type: asn1.ObjectIdentifier{2, 5, 4, 10}, Value: "Shop, Inc"},
			{Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: "web\x1b"},
		}},
	}
	for flag, want := range map[string]string{
		"serial":  "serial=0A1B\n",
		"enddate": "notAfter=Mar  9 14:05:06 2030 GMT\n",
		"subject": `subject=O = "Shop, Inc", CN = web\1B` + "\n",
	} {
		if got := Part(cert, flag); got != want {
			t.Errorf("-%s printed %q, want %q", flag, got, want)
		}
	}
}
