"""Spares OSMesa, the software renderer, work that changes no pixel.

These are the only OpenGL calls that MuJoCo does not make for us. PyOpenGL picks its platform as it
is imported, so import this module only after MuJoCo's back end.
"""

import mujoco
from OpenGL import GL

_SMALL_SKY = 8  # texels along a side of its cube; each then spans several pixels of an image


def streamline(model: mujoco.MjModel, context: mujoco.MjrContext) -> None:
    """Change a new context's buffers and textures. Only for a job of `opengl.call`.

    Args:
        model: the one that `context` was made for.
        context: its offscreen buffers must not be resized, nor multisampled depth be read.
    """
    if not model.mat_reflectance.any():
        _drop_stencil(context)
    for texture in range(model.ntex):
        is_sky = model.tex_type[texture] == mujoco.mjtTexture.mjTEXTURE_SKYBOX
        if is_sky and model.tex_width[texture] <= _SMALL_SKY:
            _ignore_mipmaps(context.texture[texture])


def _drop_stencil(context: mujoco.MjrContext) -> None:
    """Only reflections need it, and without it the depth buffer is half the size."""
    size = context.offWidth, context.offHeight
    GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, context.offDepthStencil)
    GL.glRenderbufferStorageMultisample(
        GL.GL_RENDERBUFFER, context.offSamples, GL.GL_DEPTH_COMPONENT32F, *size
    )
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, context.offFBO)
    GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, GL.GL_STENCIL_ATTACHMENT, GL.GL_RENDERBUFFER, 0)


def _ignore_mipmaps(cube_texture: int) -> None:
    """A magnified texture shows none of them, but each pixel would work out which to show."""
    GL.glBindTexture(GL.GL_TEXTURE_CUBE_MAP, cube_texture)
    GL.glTexParameteri(GL.GL_TEXTURE_CUBE_MAP, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
