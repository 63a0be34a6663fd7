package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/prompt-gate/prompt-gate/internal/guide/chooser"
)

// fit minimizes the cross-entropy plus penalty/2 times the squared weights.
func fit(samples []sample, penalty float64) (*chooser.Chooser, error) {
	c := &chooser.Chooser{Version: chooser.Version}
	for _, s := range samples {
		c.Kinds = append(c.Kinds, s.Kinds[0])
	}
	slices.Sort(c.Kinds)
	c.Kinds = slices.Compact(c.Kinds)
	c.Centre, c.Spread = moments(samples)

	var rows []float64
	labels := make([]int, len(samples))
	for i, s := range samples {
		features, err := c.Features(s.reading)
		if err != nil {
			return nil, err
		}
		rows = append(rows, features...)
		labels[i] = slices.Index(c.Kinds, s.Kinds[0])
	}
	width := len(rows) / len(samples)
	loss := &loss{features: mat.NewDense(len(samples), width, rows), labels: labels, penalty: penalty}
	result, err := optimize.Minimize(
		optimize.Problem{Func: loss.value, Grad: loss.gradient},
		make([]float64, len(c.Kinds)*width),
		&optimize.Settings{GradientThreshold: 0.05, MajorIterations: 300},
		&optimize.LBFGS{})
	if err != nil {
		return nil, err
	}
	for row := range slices.Chunk(result.X, width) {
		weights := make([]float32, width)
		for i, weight := range row {
			// Three decimals change no choice, and halve the stored file.
			weights[i] = float32(math.Round(weight*1e3) / 1e3)
		}
		c.Weights = append(c.Weights, weights)
	}
	return c, nil
}

func moments(samples []sample) (centre, spread []float32) {
	columns := make([][]float64, len(samples[0].reading.Mean)+len(samples[0].reading.Last))
	for _, s := range samples {
		for i, value := range slices.Concat(s.reading.Mean, s.reading.Last) {
			columns[i] = append(columns[i], float64(value))
		}
	}
	for _, column := range columns {
		mean, deviation := stat.PopMeanStdDev(column, nil)
		centre, spread = append(centre, float32(mean)), append(spread, float32(max(deviation, 1e-6)))
	}
	return centre, spread
}

type loss struct {
	features *mat.Dense
	labels   []int
	penalty  float64

	// The optimizer asks for the value and the gradient at the same weights.
	lastWeights []float64
	lastChances mat.Dense
}

// chances has a row for each sample and a column for each kind.
func (l *loss) chances(weights []float64) *mat.Dense {
	if !slices.Equal(weights, l.lastWeights) {
		_, width := l.features.Dims()
		l.lastWeights = slices.Clone(weights)
		l.lastChances.Mul(l.features, mat.NewDense(len(weights)/width, width, weights).T())
		for i := range l.labels {
			chooser.Softmax(l.lastChances.RawRowView(i))
		}
	}
	return &l.lastChances
}

func (l *loss) value(weights []float64) float64 {
	total := l.penalty / 2 * floats.Dot(weights, weights)
	chances := l.chances(weights)
	for i, label := range l.labels {
		total -= math.Log(max(chances.At(i, label), math.SmallestNonzeroFloat64))
	}
	return total
}

func (l *loss) gradient(gradient, weights []float64) {
	excess := mat.DenseCopyOf(l.chances(weights))
	for i, label := range l.labels {
		excess.RawRowView(i)[label]--
	}
	_, width := l.features.Dims()
	mat.NewDense(len(weights)/width, width, gradient).Mul(excess.T(), l.features)
	floats.AddScaled(gradient, l.penalty, weights)
}
