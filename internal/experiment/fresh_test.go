package experiment

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALiveTrialRefusesFilesThatChangedDuringItsStudy(t *testing.T) {
	folder := t.TempDir()
	save := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	save("s.yaml", "load: {burst: 1}\npartners: {api: {}}\npolicy: {extends: policy.yaml}")
	save("policy.yaml", "retry: {maxAttempts: 3}")
	source := Source{Scenario: filepath.Join(folder, "s.yaml")}
	atStart, err := source.Resolve()
	require.NoError(t, err)
	trial := order{source, atStart.Fingerprint(), 7}

	save("policy.yaml", "retry: {maxAttempts: 3} # only a remark")
	s, err := trial.resolve()
	require.NoError(t, err)
	assert.EqualValues(t, 7, s.Seed)

	save("policy.yaml", "retry: {maxAttempts: 4}")
	_, err = trial.resolve()
	assert.ErrorContains(t, err, "were changed while its seeds ran")
}
