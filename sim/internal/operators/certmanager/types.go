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
	CommonName     string    `json:"commonName,omitzero"`
	LiteralSubject string    `json:"literalSubject,omitzero"`
	Subject        struct {
		Countries           []string `json:"countries,omitzero"`
		Localities          []string `json:"localities,omitzero"`
		OrganizationalUnits []string `json:"organizationalUnits,omitzero"`
		Organizations       []string `json:"organizations,omitzero"`
		PostalCodes         []string `json:"postalCodes,omitzero"`
		Provinces           []string `json:"provinces,omitzero"`
		StreetAddresses     []string `json:"streetAddresses,omitzero"`
		SerialNumber        string   `json:"serialNumber,omitzero"`
	} `json:"subject,omitzero"`
	DNSNames       []string `json:"dnsNames,omitzero"`
	IPAddresses    []string `json:"ipAddresses,omitzero"`
	URIs           []string `json:"uris,omitzero"`
	EmailAddresses []string `json:"emailAddresses,omitzero"`
	IsCA           bool     `json:"isCA,omitzero"`
	Usages         []string `json:"usages,omitzero"`

	Duration              *metav1.Duration `json:"duration,omitzero"`
	RenewBefore           *metav1.Duration `json:"renewBefore,omitzero"`
	RenewBeforePercentage *int             `json:"renewBeforePercentage,omitzero"`
	Renewal               struct {
		Policy  string `json:"policy,omitzero"`
		Windows []any  `json:"windows,omitzero"`
	} `json:"renewal,omitzero"`
	RevisionHistoryLimit *int `json:"revisionHistoryLimit,omitzero"`

	PrivateKey struct {
		Algorithm      string `json:"algorithm,omitzero"`
		Encoding       string `json:"encoding,omitzero"`
		RotationPolicy string `json:"rotationPolicy,omitzero"`
		Size           int    `json:"size,omitzero"`
	} `json:"privateKey,omitzero"`
	SignatureAlgorithm      string         `json:"signatureAlgorithm,omitzero"`
	SecretTemplate          secretTemplate `json:"secretTemplate,omitzero"`
	AdditionalOutputFormats []struct {
		Type string `json:"type"`
	} `json:"additionalOutputFormats,omitzero"`

	Keystores struct {
		JKS    *keystore `json:"jks,omitzero"`
		PKCS12 *keystore `json:"pkcs12,omitzero"`
	} `json:"keystores,omitzero"`
	NameConstraints map[string]any `json:"nameConstraints,omitzero"`
	OtherNames      []any          `json:"otherNames,omitzero"`
}

// secretTemplate is what a Certificate adds to its Secret.
type secretTemplate struct {
	Labels      map[string]string `json:"labels,omitzero"`
	Annotations map[string]string `json:"annotations,omitzero"`
}

// keystore has the fields of a Java keystore that the webhook checks.
type keystore struct {
	Create      bool    `json:"create"`
	Password    *string `json:"password,omitzero"`
	PasswordRef any     `json:"passwordSecretRef,omitzero"`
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
		ACME       *acmeIssuer `json:"acme"`
		CA         *signer     `json:"ca"`
		SelfSigned *signer     `json:"selfSigned"`
		Vault      any         `json:"vault"`
		Venafi     any         `json:"venafi"`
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
