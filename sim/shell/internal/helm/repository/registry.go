package repository

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/registry"

	"oplab/sim/internal/operators/charts"
	"oplab/sim/shell/internal/helm/chartfs"
)

// Tags returns the versions of the chart at an oci:// address, newest first.
func (c Client) Tags(address string) ([]string, error) {
	data, err := c.Fetch(address + charts.TagList)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: the lab has no internet, "+
			"only the charts that curl -s https://oplab.example/ | grep oci: lists", address)
	}
	var versions semver.Collection
	for _, tag := range strings.Fields(string(data)) {
		version, err := semver.NewVersion(tag)
		if err != nil {
			return nil, err
		}
		versions = append(versions, version)
	}
	slices.SortFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	var tags []string
	for _, version := range versions {
		tags = append(tags, version.Original())
	}
	return tags, nil
}

// pull returns the chart at an oci:// address, which may end with a tag. It follows Client.ValidateReference.
func (c Client) pull(reference, version string) (chartfs.Archive, error) {
	if strings.Contains(reference, "@") {
		return chartfs.Archive{}, errors.New("the lab's copy of a chart does not have the real chart's digest; " +
			"choose it with --version instead")
	}
	folder, last := path.Split(reference)
	name, tag, _ := strings.Cut(last, ":")
	if tag != "" && version != "" && tag != version {
		return chartfs.Archive{}, fmt.Errorf("chart reference and version mismatch: %s is not %s", version, tag)
	}
	address := folder + name
	tags, err := c.Tags(address)
	if err != nil {
		return chartfs.Archive{}, err
	}
	tag, err = registry.GetTagMatchingVersionOrConstraint(tags, cmp.Or(version, tag))
	if err != nil {
		return chartfs.Archive{}, fmt.Errorf("%w%s", err, TagShortfall(address, tags))
	}
	data, err := c.Fetch(address + ":" + tag)
	if err != nil {
		return chartfs.Archive{}, err
	}
	// A real registry gives the digest of the chart's manifest. The lab has no manifest, so it hashes the chart.
	pulled := strings.TrimPrefix(address, "oci://") + ":" + tag
	_, _ = fmt.Fprintf(c.Progress, "Pulled: %s\nDigest: sha256:%x\n", pulled, sha256.Sum256(data))
	return chartfs.Archive{Name: name + "-" + tag + ".tgz", Data: data}, nil
}

// TagShortfall is like [Shortfall], for a chart in a registry.
func TagShortfall(address string, tags []string) string {
	return fmt.Sprintf("\nThe lab's copy of %s has only %s.", address, strings.Join(tags, ", "))
}
