// Package scenariotest makes scenarios for the tests of other packages.
package scenariotest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"harness/internal/scenario"
)

// Resolve returns the scenario of a text that must be valid.
func Resolve(t *testing.T, text string, overlays ...scenario.Overlay) *scenario.Scenario {
	t.Helper()
	document, err := scenario.Parse("test.yaml", []byte(text))
	require.NoError(t, err)
	s, err := document.Resolve(overlays...)
	require.NoError(t, err)
	return s
}
