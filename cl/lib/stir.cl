// The mouse's push on the particles near its line of sight.

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double4 Stored;
#else
typedef float4 Stored;
#endif

typedef struct {
    float3 eye, ray;
    float3 drag;     // the mouse's velocity
    float3 free;     // 1 along the axes that particles may be moved along
    float reach;     // as a part of the distance from the eye
    float strength;  // the part of the way to the mouse's velocity that a particle on the ray is taken
    float pull;      // the speed at which it draws particles in
} MouseForce;

kernel void stir(global const Stored *position, global Stored *velocity, uint count, const MouseForce mouse) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 d = convert_float3(position[i].xyz) - mouse.eye, v = convert_float3(velocity[i].xyz);
    const float depth = dot3(d, mouse.ray);
    const float3 inwards = (mouse.ray * depth - d) / (mouse.reach * depth);
    const float near = 1.0f - dot3(inwards, inwards);
    if (!(depth > 0.0f && near > 0.0f)) return;
    const float3 change = (mouse.drag + mouse.pull * inwards - v) * mouse.free * (mouse.strength * near * near);
    velocity[i] += (Stored)(change.x, change.y, change.z, 0.0f);
}
