// The mouse's hold on the particles near its line of sight.

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double4 Stored;
#else
typedef float4 Stored;
#endif

typedef struct {
    float4 eye;    // w: the reach, as a part of the distance from the eye
    float4 ray;    // w: the part of the way to the hand's velocity that a particle on the ray is taken
    float4 drag;   // the hand's velocity; w: the speed at which it draws particles in
    float4 free;   // 1 along the axes that particles may be moved along
} MouseForce;

kernel void stir(global const Stored *position, global Stored *velocity, uint count, const MouseForce mouse) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float3 d = convert_float3(position[i].xyz) - mouse.eye.xyz, v = convert_float3(velocity[i].xyz);
    const float depth = dot3(d, mouse.ray.xyz);
    const float3 inwards = (mouse.ray.xyz * depth - d) / (mouse.eye.w * depth);
    const float near = 1.0f - dot3(inwards, inwards);
    if (!(depth > 0.0f && near > 0.0f)) return;
    const float3 change = (mouse.drag.xyz + mouse.drag.w * inwards - v) * mouse.free.xyz * (mouse.ray.w * near * near);
    velocity[i] += (Stored)(change.x, change.y, change.z, 0.0f);
}
