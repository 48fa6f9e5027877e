package testharness

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// LookupMetric sums the collector's internal series that have the given name and all of labels, such
// as `reason="rejected"`. found is false if no series matches.
func (c *Collector) LookupMetric(name string, labels ...string) (sum float64, found bool) {
	c.t.Helper()
	response, err := http.Get("http://" + c.metricsAddress + "/metrics")
	require.NoError(c.t, err)
	defer response.Body.Close()
	exposition, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	for line := range strings.Lines(string(exposition)) {
		series, valueText, _ := strings.CutLast(strings.TrimSpace(line), " ")
		seriesName, seriesLabels, _ := strings.Cut(series, "{")
		isMissing := func(label string) bool { return !strings.Contains(seriesLabels, label) }
		if seriesName != name || slices.ContainsFunc(labels, isMissing) {
			continue
		}
		value, err := strconv.ParseFloat(valueText, 64)
		require.NoError(c.t, err)
		sum += value
		found = true
	}
	return sum, found
}

// GetMetric is LookupMetric for a series that must exist. It fails the test if none matches.
func (c *Collector) GetMetric(name string, labels ...string) float64 {
	c.t.Helper()
	sum, found := c.LookupMetric(name, labels...)
	require.True(c.t, found, "no series matches %s %v", name, labels)
	return sum
}

// WaitForMetric waits until the matching series exist and their sum equals expected.
func (c *Collector) WaitForMetric(expected float64, name string, labels ...string) {
	c.t.Helper()
	WaitUntil(c.t, fmt.Sprintf("%s %v to equal %g", name, labels, expected), func() bool {
		actual, found := c.LookupMetric(name, labels...)
		return found && actual == expected
	})
}

// WaitForMetricAtLeast waits until the matching series exist and their sum is minimum or more.
func (c *Collector) WaitForMetricAtLeast(minimum float64, name string, labels ...string) {
	c.t.Helper()
	WaitUntil(c.t, fmt.Sprintf("%s %v to reach %g", name, labels, minimum), func() bool {
		actual, found := c.LookupMetric(name, labels...)
		return found && actual >= minimum
	})
}
