package experiments

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The model of docs/architecture.md is added through a build overlay, and must pass the contract tests.
func TestDocumentedModelMeetsTheContract(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles this package again")
	}
	page, err := os.ReadFile("../docs/architecture.md")
	requireNoError(t, err)
	source := regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(page)[1]
	registration := regexp.MustCompile(`model\.NewEntry\(\w+\),`).Find(page)

	modelDirectory, err := filepath.Abs("models/forecast")
	requireNoError(t, err)
	registry, err := os.ReadFile(filepath.Join(modelDirectory, "registry.go"))
	requireNoError(t, err)
	extendedRegistry := strings.Replace(string(registry), "model.NewEntry(", string(registration)+"\nmodel.NewEntry(", 1)

	directory := t.TempDir()
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for name, content := range map[string][]byte{"drift.go": source, "registry.go": []byte(extendedRegistry)} {
		overlay.Replace[filepath.Join(modelDirectory, name)] = filepath.Join(directory, name)
		requireNoError(t, os.WriteFile(filepath.Join(directory, name), content, 0o600))
	}
	overlayText, err := json.Marshal(overlay)
	requireNoError(t, err)
	overlayPath := filepath.Join(directory, "overlay.json")
	requireNoError(t, os.WriteFile(overlayPath, overlayText, 0o600))

	const contractTests = "TestEveryModelIsInTheContractGrid|TestStoredForecastersPredictWithoutTraining"
	output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlayPath, "-vet=off", "-v", "-run", contractTests, ".").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "forecast model drift") {
		t.Errorf("go test with the documented model: %v\n%s", err, output)
	}
}
