// One step of conjugate gradients, which reports the residuals' sum and maximum.
// `effect` is the matrix times `direction`.
#include "river/reduce.h"
#pragma readonly float estimate, response
#pragma buffer float residual, effect, direction, solution
#pragma scalar float keep, reach

vec4 visit(PARAMS, int i) {
    float way = estimate[i] + keep * direction[i], drop = response[i] + keep * effect[i];
    float left = residual[i] - reach * drop;
    direction[i] = way;
    effect[i] = drop;
    solution[i] += reach * way;
    residual[i] = left;
    return vec4(left, 0.0f, 0.0f, magnitude(left));
}
