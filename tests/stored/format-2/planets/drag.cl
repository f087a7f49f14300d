double3 acceleration(double3 position, double3 velocity, double mass, uint group, double time, const double *parameters) {
    return -parameters[0] * velocity;
}
