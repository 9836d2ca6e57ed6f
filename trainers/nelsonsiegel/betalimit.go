package nelsonsiegel

import "math"

// betaVector has a value for each beta. Nelson-Siegel's last is 0.
type betaVector [4]float64

func (v *betaVector) computeDot(w *betaVector) float64 {
	return float64(v[0]*w[0]) + float64(v[1]*w[1]) + float64(v[2]*w[2]) + float64(v[3]*w[3])
}

// betaSolution is a set of betas and their sum of squared errors.
type betaSolution struct {
	betas betaVector
	loss  float64
}

// applyBetaLimit turns a least-squares solution into the best one in which no |beta| exceeds
// limit. It returns early, with an infinite loss, once the loss is known to exceed lossCutoff.
// inverseFactor holds the rows of R⁻¹, so the dot product of rows j and k is element j, k of (X'X)⁻¹.
//
// If some betas exceed the limit, then in the optimum at least one of those equals it. So each
// is fixed there in turn, the others are solved for recursively, and the lowest loss is kept.
func (f betaSolution) applyBetaLimit(inverseFactor *[4]betaVector, limit, lossCutoff float64) betaSolution {
	best := betaSolution{loss: math.Inf(1)}
	isFeasible := true
	for k, beta := range f.betas {
		if excess := math.Abs(beta) - limit; excess > 0 {
			if f.loss+excess*excess/inverseFactor[k].computeDot(&inverseFactor[k]) > lossCutoff {
				return best // this constraint alone exceeds lossCutoff
			}
			isFeasible = false
		}
	}
	if isFeasible {
		return f
	}
	for k, beta := range f.betas {
		if math.Abs(beta) > limit {
			reducedFactor := *inverseFactor
			fixed := f.fixBeta(k, math.Copysign(limit, beta), &reducedFactor)
			candidate := fixed.applyBetaLimit(&reducedFactor, limit, min(lossCutoff, best.loss))
			if candidate.loss < best.loss {
				best = candidate
			}
		}
	}
	return best
}

// fixBeta returns the best fit in which beta k has the given value, and changes
// inverseFactor to that of the betas that are still free.
func (f betaSolution) fixBeta(k int, value float64, inverseFactor *[4]betaVector) betaSolution {
	pivot := inverseFactor[k]
	excess := f.betas[k] - value
	precision := 1 / pivot.computeDot(&pivot)
	for j := range inverseFactor {
		regressionCoefficient := inverseFactor[j].computeDot(&pivot) * precision
		f.betas[j] -= float64(regressionCoefficient * excess)
		for i, v := range &pivot {
			inverseFactor[j][i] -= float64(regressionCoefficient * v)
		}
	}
	f.betas[k] = value
	inverseFactor[k] = betaVector{}
	f.loss += float64(excess * excess * precision)
	return f
}
