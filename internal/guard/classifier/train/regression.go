package main

import (
	"math"
	"math/rand/v2"
)

// sample is a sparse vector in which every index has the same value.
type sample struct {
	indexes    []int32
	value      float64
	isPositive bool
	// importance scales the sample's loss.
	importance float64
}

// regression holds the hyperparameters of a logistic regression.
type regression struct {
	learningRate float64
	// dampingScale is the sum of squared gradients at which a weight's learning rate starts to fall, as in AdaGrad.
	dampingScale float64
	// dropoutRate is the share of a sample's features that each step omits. It regularizes the model.
	dropoutRate float64
	epochCount  int
}

// biasStepRatio slows the bias, which every sample updates.
const biasStepRatio = 0.02

// fitWeights minimizes the logistic loss by stochastic gradient descent with a fixed seed, so the result is deterministic.
func (r regression) fitWeights(samples []sample, weightCount int) (weights []float64, bias float64) {
	weights = make([]float64, weightCount)
	squaredGradientSums := make([]float64, weightCount)
	random := rand.New(rand.NewPCG(1, 1))
	var keptIndexes []int32
	for epoch := range r.epochCount {
		stepSize := r.learningRate * (1 - float64(epoch)/float64(r.epochCount))
		for _, sampleIndex := range random.Perm(len(samples)) {
			s := samples[sampleIndex]
			value := s.value / (1 - r.dropoutRate)
			keptIndexes = keptIndexes[:0]
			for _, index := range s.indexes {
				if random.Float64() >= r.dropoutRate {
					keptIndexes = append(keptIndexes, index)
				}
			}
			score := bias
			for _, index := range keptIndexes {
				score += weights[index] * value
			}
			residual := s.computeResidual(score)
			gradient := residual * value
			for _, index := range keptIndexes {
				squaredGradientSums[index] += gradient * gradient
				weights[index] -= stepSize * gradient / math.Sqrt(1+squaredGradientSums[index]/r.dampingScale)
			}
			bias -= stepSize * residual * biasStepRatio
		}
	}
	return weights, bias
}

// computeResidual returns the derivative of the sample's loss with respect to score.
func (s sample) computeResidual(score float64) float64 {
	probability := 1 / (1 + math.Exp(-score))
	if s.isPositive {
		return s.importance * (probability - 1)
	}
	return s.importance * probability
}
