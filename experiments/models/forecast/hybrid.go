package forecast

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/workerpool"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/classify"
	"example.com/tracker/trainers/neuralnet"
	"example.com/tracker/trainers/pettitt"
)

var hybridDefinition = model.ForecastDefinition[hybridParams]{
	Name:             "hybrid",
	Help:             "Pettitt breaks, a classifier, and a net per regime",
	AlgorithmVersion: 1,
	New: func(params hybridParams, setup model.Setup) (model.Forecaster, error) {
		return newRegressionForecaster(params.Regressor, params.InputParams, params.NetParams, true, setup)
	},
	GetTraits: func(params hybridParams) domain.Traits {
		return params.getTraits(string(params.Regressor.Classifier)+"_nn", true)
	},
	GetAlgorithmVersion: func(params hybridParams, setup model.Setup) int { return params.getAlgorithmVersion(setup, true) },
	GetRequirements: func(params hybridParams, setup model.Setup) model.Requirements {
		requirements := getNetRequirements(params.InputParams, params.NetParams, setup)
		requirements.PredictsSegments = true
		return requirements
	},
}

type hybridParams struct {
	InputParams
	Regressor hybridRegressor
	model.NetParams
}

// SegmentationParams are the params of a search for breaks.
type SegmentationParams struct {
	MaxSegmentCount int     `param:"segments" default:"4" range:"[1,512]" help:"most segments to find"`
	MinSegmentRows  int     `param:"min_segment" default:"12" range:"[1,10000000]" help:"fewest rows that a break may leave on either side"`
	Alpha           float64 `param:"alpha" default:"0.05" range:"(0,1]" help:"significance level of a break"`
}

type classifierKind string

const (
	discriminantClassifier classifierKind = "mda"
	netClassifier          classifierKind = "bpn"
)

// hybridRegressor forecasts in three phases. Pettitt's test cuts the training
// targets into regimes; a classifier predicts from the inputs which regime comes
// next; and that regime's own net forecasts.
type hybridRegressor struct {
	Classifier    classifierKind `param:"classifier" default:"mda" choices:"mda,cbr,bpn" help:"mda (linear discriminant), cbr (nearest cases) or bpn (a net)"`
	NeighborCount int            `param:"neighbors" default:"1" range:"[1,1000]" when:"classifier=cbr" help:"cases that vote in cbr"`
	SegmentationParams
}

const classifierNetName = "classifier"

func getSegmentNetName(segmentIndex int) string { return "segment" + strconv.Itoa(segmentIndex+1) }

// newRegression returns a regression with its segments, and no nets yet.
func (h hybridRegressor) newRegression(problem regressionProblem) *hybridRegression {
	type segmentsKey struct {
		window model.WindowKey
		params SegmentationParams
	}
	key := segmentsKey{window: problem.window.GetKey(), params: h.SegmentationParams}
	segments, _ := model.GetOrCompute(problem.cache, key, func() ([]pettitt.Segment, error) {
		levels := problem.window.ComputeTargets(model.TransformLevel)
		return pettitt.SplitSeries(levels, h.MaxSegmentCount, h.MinSegmentRows, h.Alpha), nil
	})
	return &hybridRegression{params: h, problem: problem, segments: segments}
}

func (h hybridRegressor) fitRegression(ctx context.Context, problem regressionProblem) (regression, error) {
	fitted := h.newRegression(problem)
	if fitted.hasClassifierNet() {
		nets, err := problem.nets.trainClassifiers(ctx, h.SegmentationParams, fitted.segments)
		if err != nil {
			return nil, err
		}
		fitted.classifierNet = nets[problem.laneIndex]
	}
	for _, segment := range fitted.segments {
		nets, err := problem.nets.trainForecasters(ctx, segment.Start, segment.End)
		if err != nil {
			return nil, err
		}
		fitted.segmentNets = append(fitted.segmentNets, nets[problem.laneIndex])
	}
	return fitted, model.CheckDivergence(fitted.listNets())
}

// restoreRegression takes the nets from the state. The segments and the other classifiers follow from the window.
func (h hybridRegressor) restoreRegression(problem regressionProblem, state domain.Fit) (regression, error) {
	restored := h.newRegression(problem)
	netParams := problem.nets.laneParams[0]
	inputCount := countColumns(problem.inputs)
	var err error
	if restored.hasClassifierNet() {
		spec := newClassifierSpec(netParams, inputCount, len(restored.segments))
		if restored.classifierNet.Net, err = model.RestoreNet(state, classifierNetName, spec); err != nil {
			return nil, err
		}
	}
	restored.segmentNets = make([]neuralnet.TrainingResult, len(restored.segments))
	for i := range restored.segmentNets {
		if restored.segmentNets[i].Net, err = model.RestoreNet(
			state,
			getSegmentNetName(i),
			newForecasterSpec(netParams, inputCount),
		); err != nil {
			return nil, err
		}
	}
	return restored, nil
}

type hybridRegression struct {
	params        hybridRegressor
	problem       regressionProblem
	segments      []pettitt.Segment
	classifierNet neuralnet.TrainingResult
	segmentNets   []neuralnet.TrainingResult
}

func (r *hybridRegression) hasClassifierNet() bool {
	return r.params.Classifier == netClassifier && len(r.segments) > 1
}

func (r *hybridRegression) listNets() []domain.Net {
	nets := make([]domain.Net, 0, len(r.segmentNets)+1)
	if r.hasClassifierNet() {
		nets = append(nets, model.StoreNet(classifierNetName, r.classifierNet))
	}
	for i, net := range r.segmentNets {
		nets = append(nets, model.StoreNet(getSegmentNetName(i), net))
	}
	return nets
}

func (r *hybridRegression) GetState() domain.Fit {
	state := domain.Fit{Nets: r.listNets(), Segments: make([]domain.Segment, len(r.segments))}
	dates := r.problem.window.GetDates()
	instances := r.problem.window.Instances
	for i, segment := range r.segments {
		state.Segments[i] = domain.Segment{
			First: dates[instances[segment.Start].Target],
			Last:  dates[instances[segment.End-1].Target],
			K:     segment.K,
			P:     segment.P,
		}
	}
	return state
}

func (r *hybridRegression) GetRemark() string {
	if len(r.segments) == r.params.MaxSegmentCount {
		return ""
	}
	return fmt.Sprintf("a fit found only %d of %d segments", len(r.segments), r.params.MaxSegmentCount)
}

func (r *hybridRegression) predictStandardised(
	ctx context.Context,
	origins *model.Origins,
	inputs *mat.Dense,
	forecasts *model.Forecasts,
) error {
	classes, err := r.classifyOrigins(ctx, origins, inputs)
	if err != nil {
		return err
	}
	var indices []int
	for class, net := range r.segmentNets {
		indices = indices[:0]
		for i := range classes {
			if classes[i] == class {
				indices = append(indices, i)
			}
		}
		if len(indices) == 0 {
			continue
		}
		for position, output := range net.ComputeOutputs(gatherNetInputs(inputs, indices)).Data {
			forecasts.Values[indices[position]] = float64(output)
			forecasts.Segments[indices[position]] = class + 1
		}
	}
	return nil
}

// classifyOrigins returns the segment, from 0, that each origin leads to.
func (r *hybridRegression) classifyOrigins(ctx context.Context, origins *model.Origins, inputs *mat.Dense) ([]int, error) {
	originCount := len(origins.Rows)
	if len(r.segments) == 1 {
		return make([]int, originCount), nil
	}
	if r.hasClassifierNet() {
		classes := make([]int, 0, originCount)
		for outputs := range slices.Chunk(r.classifierNet.ComputeOutputs(convertNetInputs(inputs, originCount)).Data, len(r.segments)) {
			classes = append(classes, max(0, slices.Index(outputs, slices.Max(outputs))))
		}
		return classes, nil
	}
	type classesKey struct {
		window  model.WindowKey
		origins model.OriginsKey
		params  hybridRegressor
	}
	key := classesKey{window: r.problem.window.GetKey(), origins: origins.GetKey(), params: r.params}
	return model.GetOrCompute(r.problem.cache, key, func() ([]int, error) {
		classifier := r.fitClassifier()
		classes := make([]int, originCount)
		const originsPerTask = 1024 // enough to fill the SIMD lanes of cbr's search
		taskCount := (originCount + originsPerTask - 1) / originsPerTask
		return classes, workerpool.FromContext(ctx).RunEach(ctx, taskCount, func(task int) error {
			first := task * originsPerTask
			rows := make([][]float64, min(originsPerTask, originCount-first))
			for i := range rows {
				rows[i] = getRow(inputs, first+i)
			}
			predicted, err := classifier.PredictClasses(ctx, rows)
			copy(classes[first:], predicted)
			return err
		})
	})
}

func (r *hybridRegression) fitClassifier() classify.Classifier {
	if r.params.Classifier == discriminantClassifier {
		return classify.FitDiscriminant(r.problem.inputs, listClasses(r.segments), len(r.segments))
	}
	return classify.FitNearestNeighbors(r.problem.inputs, listClasses(r.segments), len(r.segments), r.params.NeighborCount)
}

// listClasses returns the segment of each training row.
func listClasses(segments []pettitt.Segment) (classes []int) {
	for i, segment := range segments {
		classes = append(classes, slices.Repeat([]int{i}, segment.End-segment.Start)...)
	}
	return classes
}
