package cnpg

import (
	"slices"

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
	podSettings
	Instances  int      `json:"instances"`
	ImageName  string   `json:"imageName,omitempty"`
	Storage    storage  `json:"storage,omitzero"`
	WALStorage *storage `json:"walStorage,omitempty"`
	Bootstrap  struct {
		InitDB   initDB `json:"initdb,omitzero"`
		Recovery *struct {
			Backup    reference `json:"backup,omitzero"`
			Source    string    `json:"source,omitempty"`
			Snapshots any       `json:"volumeSnapshots,omitempty"`
		} `json:"recovery,omitempty"`
		Clone *struct {
			Source string `json:"source"`
		} `json:"pg_basebackup,omitempty"`
	} `json:"bootstrap,omitzero"`
	Backup *struct {
		Store  *objectStore `json:"barmanObjectStore,omitempty"`
		Target string       `json:"target,omitempty"`
	} `json:"backup,omitempty"`
	ExternalClusters []externalCluster `json:"externalClusters,omitempty"`
	PostgreSQL       struct {
		Parameters  map[string]string `json:"parameters,omitempty"`
		Synchronous *struct {
			Method string   `json:"method"`
			Number int      `json:"number"`
			Before []string `json:"standbyNamesPre,omitempty"`
			After  []string `json:"standbyNamesPost,omitempty"`
		} `json:"synchronous,omitempty"`
	} `json:"postgresql,omitzero"`
	InheritedMetadata struct {
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"inheritedMetadata,omitzero"`
	Monitoring struct {
		EnablePodMonitor bool `json:"enablePodMonitor,omitempty"`
	} `json:"monitoring,omitzero"`
	NodeMaintenanceWindow any    `json:"nodeMaintenanceWindow,omitempty"`
	EnablePDB             bool   `json:"enablePDB"`
	EnableSuperuserAccess bool   `json:"enableSuperuserAccess,omitempty"`
	PrimaryUpdateStrategy string `json:"primaryUpdateStrategy,omitempty"`
	PrimaryUpdateMethod   string `json:"primaryUpdateMethod,omitempty"`
	StartDelay            int32  `json:"startDelay,omitempty"`
	StopDelay             int64  `json:"stopDelay,omitempty"`
	FailoverDelay         int32  `json:"failoverDelay,omitempty"`
	MinSyncReplicas       int    `json:"minSyncReplicas,omitempty"`
	MaxSyncReplicas       int    `json:"maxSyncReplicas,omitempty"`
	LogLevel              string `json:"logLevel,omitempty"`
	PostgresUID           int64  `json:"postgresUID,omitempty"`
	PostgresGID           int64  `json:"postgresGID,omitempty"`
}

// externalCluster is another database, or its backups.
type externalCluster struct {
	Name       string       `json:"name"`
	Store      *objectStore `json:"barmanObjectStore,omitempty"`
	Connection any          `json:"connectionParameters,omitempty"`
	Plugin     any          `json:"plugin,omitempty"`
}

func (e externalCluster) reachable() bool {
	return e.Store != nil || e.Connection != nil || e.Plugin != nil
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
	S3Credentials   *struct {
		AccessKeyID     reference `json:"accessKeyId,omitzero"`
		SecretAccessKey reference `json:"secretAccessKey,omitzero"`
	} `json:"s3Credentials,omitempty"`
	AzureCredentials  any `json:"azureCredentials,omitempty"`
	GoogleCredentials any `json:"googleCredentials,omitempty"`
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
	// FailingSince is when the primary was first seen to be down. It is set only while a failoverDelay runs.
	FailingSince metav1.MicroTime `json:"currentPrimaryFailingSinceTimestamp,omitzero"`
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
	phaseFirstPrimary   = "Setting up primary"
	phaseNewReplica     = "Creating a new replica"
	phaseWaiting        = "Waiting for the instances to become active"
	phaseFailover       = "Failing over"
	phaseSwitchover     = "Switchover in progress"
	phaseUpgrade        = "Upgrading cluster"
	phaseMajorUpgrade   = "Upgrading Postgres major version"
	phaseSupervised     = "Waiting for user action"
	phaseRestart        = "Primary instance is being restarted without a switchover"
	phaseRestartInPlace = "Primary instance is being restarted in-place"
	phaseNoObjects      = "Unable to create required cluster objects"
	phaseHealthy        = "Cluster in healthy state"
	phaseUnrecoverable  = "Cluster is unrecoverable and needs manual intervention"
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
	annotationPodSpec = "cnpg.io/podSpec"
	annotationVersion = "cnpg.io/operatorVersion"
	// The real operator asks PostgreSQL whether it needs a restart. The lab compares this annotation of the pod.
	annotationStartedWith = "oplab.example/startedWith"
)
