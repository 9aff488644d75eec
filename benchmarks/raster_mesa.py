"""Mesa's llvmpipe through OSMesa, as the rasteriser's peer. Debian has it in libosmesa6."""

import ctypes
import ctypes.util
import math
from ctypes import c_double, c_float, c_ssize_t, c_void_p

import numpy as np

from workbench.engine.core.mesh import Blend
from workbench.engine.core.texture import mip_chain

RGBA, UNSIGNED_BYTE, UNSIGNED_INT, FLOAT, TRIANGLES = 0x1908, 0x1401, 0x1405, 0x1406, 4
TEXTURE_2D, DEPTH_TEST, CULL_FACE, ALPHA_TEST, BLEND = 0xDE1, 0xB71, 0xB44, 0xBC0, 0xBE2
MAG_FILTER, MIN_FILTER, LINEAR, LINEAR_MIPMAP_NEAREST = 0x2800, 0x2801, 0x2601, 0x2701
WRAP_S, WRAP_T, REPEAT, CLAMP_TO_EDGE = 0x2802, 0x2803, 0x2901, 0x812F
VERTEX_ARRAY, COLOUR_ARRAY, UV_ARRAY = 0x8074, 0x8076, 0x8078
ARRAY_BUFFER, ELEMENT_BUFFER, STATIC_DRAW = 0x8892, 0x8893, 0x88E4
ONE, SOURCE_ALPHA, INVERSE_SOURCE_ALPHA, GREATER_OR_EQUAL = 1, 0x302, 0x303, 0x206
PROJECTION, MODELVIEW, COLOUR_AND_DEPTH, RENDERER, VERSION = 0x1701, 0x1700, 0x4100, 0x1F01, 0x1F02


def library():
    return ctypes.util.find_library("OSMesa")


def _pointer(array):
    return array.ctypes.data_as(c_void_p)


class Mesa:
    """Everything is uploaded once, and each mesh is one indexed draw from buffer objects."""

    def __init__(self, meshes, width, height, background):
        self.gl = gl = ctypes.CDLL(library())
        gl.OSMesaCreateContextExt.restype = c_void_p
        gl.glGetString.restype = ctypes.c_char_p
        self.pixels = np.zeros((height, width, 4), np.uint8)
        context = c_void_p(gl.OSMesaCreateContextExt(RGBA, 24, 0, 0, None))
        if not gl.OSMesaMakeCurrent(context, _pointer(self.pixels), UNSIGNED_BYTE, width, height):
            raise RuntimeError("OSMesa gave no context")
        self.name = f"{gl.glGetString(RENDERER).decode()}, {gl.glGetString(VERSION).decode()}"
        gl.glViewport(0, 0, width, height)
        gl.glClearColor(*(c_float(part / 255) for part in (*background, 255)))
        for feature in (TEXTURE_2D, DEPTH_TEST):
            gl.glEnable(feature)
        for array in (VERTEX_ARRAY, COLOUR_ARRAY, UV_ARRAY):
            gl.glEnableClientState(array)
        self.meshes = sorted(meshes, key=lambda mesh: mesh.material.blend)
        for number, mesh in enumerate(self.meshes, 1):
            self._upload(number, mesh)

    def _upload(self, number, mesh):
        gl, material = self.gl, mesh.material
        vertices = np.hstack([mesh.positions, mesh.uvs, mesh.colours]).astype(np.float32)
        indices = np.ascontiguousarray(mesh.triangles, np.uint32)
        for i, (target, data) in enumerate([(ARRAY_BUFFER, vertices), (ELEMENT_BUFFER, indices)]):
            gl.glBindBuffer(target, 2 * number + i)
            gl.glBufferData(target, c_ssize_t(data.nbytes), _pointer(data), STATIC_DRAW)
        gl.glBindTexture(TEXTURE_2D, number)
        for level, pixels in enumerate(mip_chain(material.texture.pixels)):
            size, data = pixels.shape[1::-1], np.ascontiguousarray(pixels)
            gl.glTexImage2D(TEXTURE_2D, level, RGBA, *size, 0, RGBA, UNSIGNED_BYTE, _pointer(data))
        gl.glTexParameteri(TEXTURE_2D, MIN_FILTER, LINEAR_MIPMAP_NEAREST)
        gl.glTexParameteri(TEXTURE_2D, MAG_FILTER, LINEAR)
        for axis, clamp in ((WRAP_S, material.clamp_u), (WRAP_T, material.clamp_v)):
            gl.glTexParameteri(TEXTURE_2D, axis, CLAMP_TO_EDGE if clamp else REPEAT)

    def _look(self, camera):
        gl, (height, width, _) = self.gl, self.pixels.shape
        top = camera.near * math.tan(math.radians(camera.fov) / 2)
        side = top * width / height
        gl.glMatrixMode(PROJECTION)
        gl.glLoadIdentity()
        gl.glFrustum(*map(c_double, (-side, side, -top, top, camera.near, camera.far)))
        # From the eye and target alone, so that our own camera's arithmetic is checked too.
        back = np.subtract(camera.eye, camera.target, dtype=float)
        right = np.cross(camera.up, back)
        view = np.eye(4)
        view[:3, :3] = [v / np.linalg.norm(v) for v in (right, np.cross(back, right), back)]
        view[:3, 3] = -view[:3, :3] @ camera.eye
        gl.glMatrixMode(MODELVIEW)
        gl.glLoadMatrixd(_pointer(np.ascontiguousarray(view.T)))

    def draw(self, camera):
        gl = self.gl
        self._look(camera)
        gl.glDepthMask(True)
        gl.glClear(COLOUR_AND_DEPTH)
        for number, mesh in enumerate(self.meshes, 1):
            material = mesh.material
            for feature, on in (
                (CULL_FACE, not material.two_sided),
                (ALPHA_TEST, material.blend == Blend.CUTOUT),
                (BLEND, material.blend >= Blend.BLENDED),
            ):
                (gl.glEnable if on else gl.glDisable)(feature)
            gl.glAlphaFunc(GREATER_OR_EQUAL, c_float(material.threshold / 255))
            adds = material.blend == Blend.ADDITIVE
            gl.glBlendFunc(SOURCE_ALPHA, ONE if adds else INVERSE_SOURCE_ALPHA)
            gl.glDepthMask(material.blend < Blend.BLENDED)
            gl.glBindTexture(TEXTURE_2D, number)
            gl.glBindBuffer(ARRAY_BUFFER, 2 * number)
            gl.glBindBuffer(ELEMENT_BUFFER, 2 * number + 1)
            gl.glVertexPointer(3, FLOAT, 36, c_void_p(0))
            gl.glTexCoordPointer(2, FLOAT, 36, c_void_p(12))
            gl.glColorPointer(4, FLOAT, 36, c_void_p(20))
            gl.glDrawElements(TRIANGLES, mesh.triangles.size, UNSIGNED_INT, c_void_p(0))
        gl.glFinish()
        return self.pixels[::-1]
