package certmanager

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/operators/kit"
)

var group = schema.GroupVersion{Group: "cert-manager.io", Version: "v1"}

// certificate says which certificate should be in a Secret.
type certificate struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              certificateSpec `json:"spec"`
	Status            struct {
		Conditions               kit.Conditions `json:"conditions,omitempty"`
		NotBefore                metav1.Time    `json:"notBefore,omitzero"`
		NotAfter                 metav1.Time    `json:"notAfter,omitzero"`
		RenewalTime              metav1.Time    `json:"renewalTime,omitzero"`
		LastFailureTime          metav1.Time    `json:"lastFailureTime,omitzero"`
		Revision                 int            `json:"revision,omitempty"`
		FailedIssuanceAttempts   int            `json:"failedIssuanceAttempts,omitempty"`
		NextPrivateKeySecretName string         `json:"nextPrivateKeySecretName,omitempty"`
	} `json:"status,omitzero"`
}

type certificateSpec struct {
	SecretName     string    `json:"secretName"`
	IssuerRef      issuerRef `json:"issuerRef"`
	CommonName     string    `json:"commonName"`
	LiteralSubject string    `json:"literalSubject"`
	Subject        struct {
		Countries           []string `json:"countries"`
		Localities          []string `json:"localities"`
		OrganizationalUnits []string `json:"organizationalUnits"`
		Organizations       []string `json:"organizations"`
		PostalCodes         []string `json:"postalCodes"`
		Provinces           []string `json:"provinces"`
		StreetAddresses     []string `json:"streetAddresses"`
		SerialNumber        string   `json:"serialNumber"`
	} `json:"subject"`
	DNSNames       []string `json:"dnsNames"`
	IPAddresses    []string `json:"ipAddresses"`
	URIs           []string `json:"uris"`
	EmailAddresses []string `json:"emailAddresses"`
	IsCA           bool     `json:"isCA"`
	Usages         []string `json:"usages"`

	Duration              *metav1.Duration `json:"duration"`
	RenewBefore           *metav1.Duration `json:"renewBefore"`
	RenewBeforePercentage int              `json:"renewBeforePercentage"`
	Renewal               struct {
		Policy  string `json:"policy"`
		Windows []any  `json:"windows"`
	} `json:"renewal"`
	RevisionHistoryLimit *int `json:"revisionHistoryLimit"`

	PrivateKey struct {
		Algorithm      string `json:"algorithm"`
		Encoding       string `json:"encoding"`
		RotationPolicy string `json:"rotationPolicy"`
		Size           int    `json:"size"`
	} `json:"privateKey"`
	SignatureAlgorithm      string            `json:"signatureAlgorithm"`
	SecretTemplate          metav1.ObjectMeta `json:"secretTemplate"`
	AdditionalOutputFormats []struct {
		Type string `json:"type"`
	} `json:"additionalOutputFormats"`

	Keystores       any   `json:"keystores"`
	NameConstraints any   `json:"nameConstraints"`
	OtherNames      []any `json:"otherNames"`
}

type issuerRef struct {
	Name  string `json:"name"`
	Kind  string `json:"kind,omitempty"`
	Group string `json:"group,omitempty"`
}

func (r issuerRef) withDefaults() issuerRef {
	return issuerRef{r.Name, cmp.Or(r.Kind, "Issuer"), cmp.Or(r.Group, group.Group)}
}

// request is a CertificateRequest. It asks for one signature, and is never used again.
type request struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Request   []byte           `json:"request"`
		IssuerRef issuerRef        `json:"issuerRef"`
		Duration  *metav1.Duration `json:"duration,omitempty"`
		IsCA      bool             `json:"isCA,omitempty"`
		Usages    []string         `json:"usages,omitempty"`
		Username  string           `json:"username,omitempty"`
		Groups    []string         `json:"groups,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions  kit.Conditions `json:"conditions,omitempty"`
		Certificate []byte         `json:"certificate,omitempty"`
		CA          []byte         `json:"ca,omitempty"`
		FailureTime metav1.Time    `json:"failureTime,omitzero"`
	} `json:"status,omitzero"`
}

// issuerFields holds the fields that an Issuer and a ClusterIssuer have in common.
type issuerFields struct {
	Spec struct {
		ACME       any     `json:"acme"`
		CA         *signer `json:"ca"`
		SelfSigned *signer `json:"selfSigned"`
		Vault      any     `json:"vault"`
		Venafi     any     `json:"venafi"`
	} `json:"spec"`
	Status struct {
		Conditions kit.Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

type signer struct {
	SecretName             string   `json:"secretName"`
	CRLDistributionPoints  []string `json:"crlDistributionPoints"`
	IssuingCertificateURLs []string `json:"issuingCertificateURLs"`
	OCSPServers            []string `json:"ocspServers"`
}

type issuer struct {
	metav1.ObjectMeta `json:"metadata"`
	issuerFields
}

type clusterIssuer issuer

func (*certificate) CustomKind() schema.GroupVersionKind   { return group.WithKind("Certificate") }
func (*request) CustomKind() schema.GroupVersionKind       { return group.WithKind("CertificateRequest") }
func (*issuer) CustomKind() schema.GroupVersionKind        { return group.WithKind("Issuer") }
func (*clusterIssuer) CustomKind() schema.GroupVersionKind { return group.WithKind("ClusterIssuer") }

// Annotations and labels.
const (
	annotationCertificate = "cert-manager.io/certificate-name"
	annotationRevision    = "cert-manager.io/certificate-revision"
	annotationKeySecret   = "cert-manager.io/private-key-secret-name"
	labelManaged          = "controller.cert-manager.io/fao"
	labelNextKey          = "cert-manager.io/next-private-key"
)

// The conditions' types.
const (
	ready    = "Ready"
	issuing  = "Issuing"
	approved = "Approved"
	denied   = "Denied"
)
