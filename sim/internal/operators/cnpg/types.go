package cnpg

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	group       = schema.GroupVersion{Group: "postgresql.cnpg.io", Version: "v1"}
	clusterKind = group.WithKind("Cluster")
)

// cluster has the fields of a Cluster that this operator reads or writes.
type cluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              clusterSpec   `json:"spec"`
	Status            clusterStatus `json:"status,omitzero"`
}

type clusterSpec struct {
	Instances int     `json:"instances"`
	ImageName string  `json:"imageName,omitempty"`
	Storage   storage `json:"storage,omitzero"`
	Bootstrap struct {
		InitDB   initDB `json:"initdb,omitzero"`
		Recovery *struct {
			Backup reference `json:"backup,omitzero"`
			Source string    `json:"source,omitempty"`
		} `json:"recovery,omitempty"`
		BaseBackup any `json:"pg_basebackup,omitempty"`
	} `json:"bootstrap,omitzero"`
	Backup *struct {
		Store *objectStore `json:"barmanObjectStore,omitempty"`
	} `json:"backup,omitempty"`
	ExternalClusters []struct {
		Name  string       `json:"name"`
		Store *objectStore `json:"barmanObjectStore,omitempty"`
	} `json:"externalClusters,omitempty"`
	PostgreSQL struct {
		Parameters map[string]string `json:"parameters,omitempty"`
	} `json:"postgresql,omitzero"`
	Affinity struct {
		PodAntiAffinityType string `json:"podAntiAffinityType,omitempty"`
	} `json:"affinity,omitzero"`
	EnablePDB             bool   `json:"enablePDB"`
	PrimaryUpdateStrategy string `json:"primaryUpdateStrategy,omitempty"`
	PrimaryUpdateMethod   string `json:"primaryUpdateMethod,omitempty"`
	StopDelay             int64  `json:"stopDelay,omitempty"`
	MaxSyncReplicas       int    `json:"maxSyncReplicas,omitempty"`
	EnableSuperuserAccess bool   `json:"enableSuperuserAccess,omitempty"`
}

type storage struct {
	Size         string                           `json:"size,omitempty"`
	StorageClass *string                          `json:"storageClass,omitempty"`
	Template     corev1.PersistentVolumeClaimSpec `json:"pvcTemplate,omitzero"`
}

// size returns the size field, or else the request in the template, or else "".
func (s storage) size() string {
	if request := s.Template.Resources.Requests.Storage(); s.Size == "" && !request.IsZero() {
		return request.String()
	}
	return s.Size
}

type initDB struct {
	Database      string `json:"database,omitempty"`
	Owner         string `json:"owner,omitempty"`
	Encoding      string `json:"encoding,omitempty"`
	LocaleCollate string `json:"localeCollate,omitempty"`
	LocaleCType   string `json:"localeCType,omitempty"`
}

type reference struct {
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
}

// objectStore names a folder in a bucket, and the credentials for that bucket.
type objectStore struct {
	DestinationPath string `json:"destinationPath"`
	ServerName      string `json:"serverName,omitempty"`
	S3Credentials   struct {
		AccessKeyID     reference `json:"accessKeyId,omitzero"`
		SecretAccessKey reference `json:"secretAccessKey,omitzero"`
	} `json:"s3Credentials,omitzero"`
}

type clusterStatus struct {
	Phase           string             `json:"phase,omitempty"`
	PhaseReason     string             `json:"phaseReason,omitempty"`
	Instances       int                `json:"instances,omitempty"`
	ReadyInstances  int                `json:"readyInstances,omitempty"`
	InstanceNames   []string           `json:"instanceNames,omitempty"`
	CurrentPrimary  string             `json:"currentPrimary,omitempty"`
	TargetPrimary   string             `json:"targetPrimary,omitempty"`
	TimelineID      int                `json:"timelineID,omitempty"`
	Image           string             `json:"image,omitempty"`
	WriteService    string             `json:"writeService,omitempty"`
	ReadService     string             `json:"readService,omitempty"`
	Selector        string             `json:"selector,omitempty"`
	PVCCount        int                `json:"pvcCount,omitempty"`
	JobCount        int                `json:"jobCount,omitempty"`
	HealthyPVC      []string           `json:"healthyPVC,omitempty"`
	DanglingPVC     []string           `json:"danglingPVC,omitempty"`
	InitializingPVC []string           `json:"initializingPVC,omitempty"`
	Conditions      []metav1.Condition `json:"conditions,omitempty"`
	// Data says which version of PostgreSQL wrote the volumes.
	Data struct {
		Image        string `json:"image"`
		MajorVersion int    `json:"majorVersion"`
	} `json:"pgDataImageInfo,omitzero"`
}

func (*cluster) CustomKind() schema.GroupVersionKind { return clusterKind }

// draft returns a copy whose spec and status may be changed.
func (db *cluster) draft() *cluster {
	next := *db
	next.Status.Conditions = slices.Clone(db.Status.Conditions)
	return &next
}

// The phases of a Cluster, in the real operator's words.
const (
	phaseFirstPrimary  = "Setting up primary"
	phaseNewReplica    = "Creating a new replica"
	phaseWaiting       = "Waiting for the instances to become active"
	phaseFailover      = "Failing over"
	phaseSwitchover    = "Switchover in progress"
	phaseUpgrade       = "Upgrading cluster"
	phaseMajorUpgrade  = "Upgrading Postgres major version"
	phaseSupervised    = "Waiting for user action"
	phaseRestart       = "Primary instance is being restarted without a switchover"
	phaseHealthy       = "Cluster in healthy state"
	phaseUnrecoverable = "Cluster is unrecoverable and needs manual intervention"
)

const waitingReason = "Some instances are not yet active. Please wait."

// pendingPrimary is the target while a failover waits for the old primary to stop.
const pendingPrimary = "pending"

// Labels and annotations.
const (
	labelCluster      = "cnpg.io/cluster"
	labelInstance     = "cnpg.io/instanceName"
	labelPodRole      = "cnpg.io/podRole"
	labelInstanceRole = "cnpg.io/instanceRole"
	labelJobRole      = "cnpg.io/jobRole"
	annotationSerial  = "cnpg.io/nodeSerial"
	annotationPVC     = "cnpg.io/pvcStatus"
	annotationPause   = "cnpg.io/reconciliationLoop"
	annotationRestart = "kubectl.kubernetes.io/restartedAt"
)
