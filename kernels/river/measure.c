// Multiplies the V-cycle's estimate by the matrix, and takes the dot products that choose the next direction.
#include "river/reduce.h"
#pragma readonly float residual, estimate, link_x, link_z, leak, effect
#pragma buffer float response

vec4 visit(PARAMS, int i) {
    float own = estimate[i];
    float along = link_x[i] * (own - estimate[i - 1]) + link_x[i + 1] * (own - estimate[i + 1]);
    float across = link_z[i] * (own - estimate[i - STRIDE]) + link_z[i + STRIDE] * (own - estimate[i + STRIDE]);
    float product = along + across + leak[i] * own;
    response[i] = product;
    return own * vec4(residual[i], product, effect[i], 0.0f);
}
