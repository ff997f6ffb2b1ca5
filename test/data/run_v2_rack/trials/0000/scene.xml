<mujoco model="rackinsert">
  <compiler angle="radian"/>

  <option timestep="0.004" integrator="discrete" cone="elliptic"/>

  <size memory="4M"/>

  <statistic extent="1" center="0.4 0 0.32"/>

  <visual>
    <global azimuth="48" elevation="-22" offwidth="1280" offheight="960"/>
    <quality shadowsize="2048" numstacks="8" numquads="1"/>
    <headlight ambient="0.4 0.4 0.4" diffuse="0.45 0.45 0.45" specular="0.05 0.05 0.05"/>
    <map znear="0.005" zfar="20"/>
  </visual>

  <default>
    <default class="rack/visual">
      <geom type="box" contype="0" conaffinity="0" group="2" mass="0"/>
    </default>
    <default class="rack/solid">
      <geom type="box" contype="0" friction="0.25005" solref="0.008" solimp="0.99 0.999 0.0002" mass="0"/>
    </default>
    <default class="rack/site">
      <site size="0.001 0.005 0.005" group="4"/>
    </default>
    <default class="visual">
      <geom contype="0" conaffinity="0" group="2" mass="0"/>
    </default>
    <default class="collision">
      <geom group="3" mass="0"/>
    </default>
    <default class="large">
      <joint armature="0.1"/>
      <general forcerange="-150 150" input="pos" biastype="affine" gainprm="8000" biasprm="0 -8000 -320"/>
    </default>
    <default class="small">
      <joint armature="0.1"/>
      <general forcerange="-28 28" input="pos" biastype="affine" gainprm="2000" biasprm="0 -2000 -80"/>
    </default>
    <default class="tool/visual">
      <geom type="box" contype="0" conaffinity="0" group="2" mass="0"/>
    </default>
    <default class="tool/solid">
      <geom type="box" conaffinity="0" friction="0.25005" solref="0.008" solimp="0.99 0.999 0.0002" mass="0"/>
    </default>
    <default class="tool/site">
      <site size="0.001 0.005 0.005" group="4"/>
    </default>
  </default>

  <asset>
    <texture type="skybox" colorspace="auto" name="rack/sky" builtin="gradient" rgb1="0.93 0.95 0.98" rgb2="0.62 0.67 0.74" width="4" height="24"/>
    <material name="aluminium" specular="0.7" shininess="0.6" rgba="0.76 0.77 0.79 1"/>
    <material name="steel" specular="0.9" shininess="0.8" rgba="0.6 0.62 0.65 1"/>
    <material name="grey" specular="0.3" rgba="0.3 0.31 0.33 1"/>
    <material name="black" specular="0.3" rgba="0.09 0.09 0.1 1"/>
    <material name="cap" specular="0.3" rgba="0.49 0.68 0.8 1"/>
    <mesh name="rack/wall0" vertex="0.0003 -0.00745625 0 0.005 -0.00745625 0 0.005 -0.00745625 0.018 0 -0.00745625 0.018 0 -0.00745625 0.0003 0.0003 0.00745625 0 0.005 0.00745625 0 0.005 0.00745625 0.018 0 0.00745625 0.018 0 0.00745625 0.0003" inertia="shell"/>
    <mesh name="rack/wall1" vertex="0.0003 -0.0037742 0 0.005 -0.0037742 0 0.005 -0.0037742 0.018 0 -0.0037742 0.018 0 -0.0037742 0.0003 0.0003 0.0037742 0 0.005 0.0037742 0 0.005 0.0037742 0.018 0 0.0037742 0.018 0 0.0037742 0.0003" inertia="shell"/>
    <mesh name="rack/wall2" vertex="0.0003 -0.00419455 0 0.005 -0.00419455 0 0.005 -0.00419455 0.018 0 -0.00419455 0.018 0 -0.00419455 0.0003 0.0003 0.00419455 0 0.005 0.00419455 0 0.005 0.00419455 0.018 0 0.00419455 0.018 0 0.00419455 0.0003" inertia="shell"/>
    <mesh name="rack/wall3" vertex="0.0003 -0.010965 0 0.005 -0.010965 0 0.005 -0.010965 0.018 0 -0.010965 0.018 0 -0.010965 0.0003 0.0003 0.010965 0 0.005 0.010965 0 0.005 0.010965 0.018 0 0.010965 0.018 0 0.010965 0.0003" inertia="shell"/>
    <mesh name="tool/plug" vertex="0.00564 -0.0038 0 0.00564 0.00247 0 0.00289726 0.0038 0 -0.00289726 0.0038 0 -0.00564 0.00247 0 -0.00564 -0.0038 0 0.00584 -0.004 -0.0002 0.00584 0.0026 -0.0002 0.003 0.004 -0.0002 -0.003 0.004 -0.0002 -0.00584 0.0026 -0.0002 -0.00584 -0.004 -0.0002 0.00584 -0.004 -0.016 0.00584 0.0026 -0.016 0.003 0.004 -0.016 -0.003 0.004 -0.016 -0.00584 0.0026 -0.016 -0.00584 -0.004 -0.016" inertia="shell"/>
  </asset>

  <worldbody>
    <geom name="table" class="rack/solid" size="0.62 0.5 0.02" pos="0.38 0 -0.02" rgba="0.8 0.78 0.73 1"/>
    <geom class="rack/visual" size="0.012 0.012 0.126867" pos="0.558948 -0.109034 0.126867" rgba="0.72 0.74 0.77 1"/>
    <geom class="rack/visual" size="0.07 0.025 0.004" pos="0.558948 -0.109034 0.004" rgba="0.3 0.31 0.33 1"/>
    <geom class="rack/visual" size="0.012 0.012 0.126471" pos="0.588651 0.135165 0.126471" rgba="0.72 0.74 0.77 1"/>
    <geom class="rack/visual" size="0.07 0.025 0.004" pos="0.588651 0.135165 0.004" rgba="0.3 0.31 0.33 1"/>
    <geom class="rack/visual" size="0.007 0.172755" pos="0.555625 0.380223 0.172755" quat="0 1 0 0" type="cylinder" rgba="0.72 0.74 0.77 1"/>
    <geom class="rack/visual" size="0.022 0.012" pos="0.555625 0.380223 0.345511" type="cylinder" rgba="0.07 0.07 0.08 1"/>
    <site name="cable/anchor" class="rack/site" pos="0.555625 0.380223 0.345511"/>
    <camera name="overview" quat="0.787669 0.520567 -0.181689 -0.274914" pos="-0.45 -1.1 0.95" fovy="42"/>
    <light name="rack/light" pos="-0.3 -0.5 1.8" dir="0.450473 0.270284 -0.850894" cutoff="35" diffuse="0.45 0.45 0.45"/>
    <body name="panel" pos="0.564026 0.0143636 0.266921" quat="0.107576 0.74081 0.656468 0.0931558">
      <geom class="rack/solid" size="0.131 0.0121625 0.002" pos="0 -0.0323375 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.0446175 0.005425 0.002" pos="-0.0863825 -0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.004235 0.005425 0.002" pos="-0.023 -0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.004235 0.005425 0.002" pos="0 -0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.004235 0.005425 0.002" pos="0.023 -0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.0446175 0.005425 0.002" pos="0.0863825 -0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.131 0.009325 0.002" pos="0 0 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.0446175 0.005425 0.002" pos="-0.0863825 0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.004235 0.005425 0.002" pos="-0.023 0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.004235 0.005425 0.002" pos="0 0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.004235 0.005425 0.002" pos="0.023 0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.0446175 0.005425 0.002" pos="0.0863825 0.01475 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.131 0.0121625 0.002" pos="0 0.0323375 0.003" rgba="0.16 0.18 0.22 1"/>
      <geom class="rack/solid" size="0.111 0.0445 0.005" pos="0 0 0.065" rgba="0.3 0.31 0.33 1"/>
      <geom class="rack/solid" size="0.111 0.001 0.0275" pos="0 -0.0435 0.0325" rgba="0.3 0.31 0.33 1"/>
      <geom class="rack/solid" size="0.001 0.0425 0.0275" pos="-0.11 0 0.0325" rgba="0.3 0.31 0.33 1"/>
      <geom class="rack/visual" size="0.004 0.001" pos="-0.121 -0.0325 0.001" type="cylinder" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/visual" size="0.004 0.001" pos="-0.121 0.0325 0.001" type="cylinder" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/solid" size="0.111 0.001 0.0275" pos="0 0.0435 0.0325" rgba="0.3 0.31 0.33 1"/>
      <geom class="rack/solid" size="0.001 0.0425 0.0275" pos="0.11 0 0.0325" rgba="0.3 0.31 0.33 1"/>
      <geom class="rack/visual" size="0.004 0.001" pos="0.121 -0.0325 0.001" type="cylinder" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/visual" size="0.004 0.001" pos="0.121 0.0325 0.001" type="cylinder" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/visual" size="0.0015 0.025 0.0001" pos="-0.1035 0 0.0009" rgba="0.07 0.07 0.08 1"/>
      <geom class="rack/visual" size="0.0015 0.025 0.0001" pos="-0.0965 0 0.0009" rgba="0.07 0.07 0.08 1"/>
      <geom class="rack/visual" size="0.0015 0.025 0.0001" pos="-0.0895 0 0.0009" rgba="0.07 0.07 0.08 1"/>
      <geom class="rack/visual" size="0.0015 0.025 0.0001" pos="-0.0825 0 0.0009" rgba="0.07 0.07 0.08 1"/>
      <geom class="rack/visual" size="0.0015 0.025 0.0001" pos="-0.0755 0 0.0009" rgba="0.07 0.07 0.08 1"/>
      <geom class="rack/visual" size="0.009 0.004 0.0003" pos="0.085 -0.022 0.0007" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/visual" size="0.008 0.003 0.0004" pos="0.085 -0.022 0.0006" rgba="0.1 0.3 0.78 1"/>
      <geom class="rack/visual" size="0.009 0.004 0.0003" pos="0.085 -0.008 0.0007" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/visual" size="0.008 0.003 0.0004" pos="0.085 -0.008 0.0006" rgba="0.1 0.3 0.78 1"/>
      <geom class="rack/visual" size="0.009 0.0075 0.0003" pos="0.085 0.016 0.0007" rgba="0.72 0.74 0.77 1"/>
      <geom class="rack/visual" size="0.008 0.0065 0.0004" pos="0.085 0.016 0.0006" rgba="0.07 0.07 0.08 1"/>
      <frame pos="-0.0345 -0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <site name="port/A1/mouth" class="rack/site"/>
        <site name="port/A1/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="-0.0115 -0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <site name="port/A2/mouth" class="rack/site"/>
        <site name="port/A2/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="0.0115 -0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/solid" size="0.0065 0.00475 0.012" pos="0 0 -0.012" rgba="0.85 0.7 0.1 1"/>
        <geom class="rack/visual" size="0.0025 0.0075" pos="0 -0.006 -0.0285" quat="0.894427 -0.447214 0 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
        <geom class="rack/visual" size="0.0022 0.0153221" pos="0 -0.025875 -0.0265" quat="0.536552 -0.843868 0 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
        <geom class="rack/visual" size="0.0022 0.0451774" pos="0 -0.03575 0.025" quat="0.0443134 0.999018 0 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
        <site name="port/A3/mouth" class="rack/site"/>
        <site name="port/A3/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="0.0345 -0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <site name="port/A4/mouth" class="rack/site"/>
        <site name="port/A4/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="-0.0345 0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <site name="port/B1/mouth" class="rack/site"/>
        <site name="port/B1/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="-0.0115 0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <site name="port/B2/mouth" class="rack/site"/>
        <site name="port/B2/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="0.0115 0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <site name="port/B3/mouth" class="rack/site"/>
        <site name="port/B3/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
      <frame pos="0.0345 0.01475 0">
        <geom class="rack/solid" pos="0.005965 -0.00166877 0" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0.00536902 0.00297154 0" quat="0.849162 0 0 0.528132" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="0 0.004125 0" quat="0.707107 0 0 0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall2"/>
        <geom class="rack/solid" pos="-0.00536902 0.00297154 0" quat="0.528132 0 0 0.849162" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall1"/>
        <geom class="rack/solid" pos="-0.005965 -0.00166877 0" quat="0 0 0 -1" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall0"/>
        <geom class="rack/solid" pos="0 -0.004125 0" quat="0.707107 0 0 -0.707107" type="mesh" rgba="0.72 0.74 0.77 1" mesh="rack/wall3"/>
        <geom class="rack/solid" size="0.007265 0.005425 0.004" pos="0 0 0.018" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/visual" size="0.007265 0.005425 5e-05" pos="0 0 0.00155" rgba="0.07 0.07 0.08 1"/>
        <geom class="rack/solid" size="0.0065 0.00475 0.012" pos="0 0 -0.012" rgba="0.85 0.7 0.1 1"/>
        <geom class="rack/visual" size="0.0025 0.0075" pos="0 0.006 -0.0285" quat="0.894427 0.447214 0 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
        <geom class="rack/visual" size="0.0022 0.0153221" pos="0 0.025875 -0.0265" quat="0.536552 0.843868 0 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
        <geom class="rack/visual" size="0.0022 0.0451774" pos="0 0.03575 0.025" quat="0.0443134 -0.999018 0 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
        <site name="port/B4/mouth" class="rack/site"/>
        <site name="port/B4/bottom" class="rack/site" pos="0 0 0.014"/>
      </frame>
    </body>
    <body name="base_link" gravcomp="1">
      <geom class="visual" size="0.076 0.009" pos="0 0 0.009" quat="0 1 0 0" type="cylinder" material="aluminium"/>
      <geom class="visual" size="0.06 0.0395" pos="0 0 0.0575" quat="0 1 0 0" type="cylinder" material="grey"/>
      <body name="shoulder_link" pos="0 0 0.1625" quat="0 0 0 1" gravcomp="1">
        <inertial pos="0 -0.00193 -0.02561" mass="3.761" diaginertia="0.0070021 0.00657286 0.00648091"/>
        <joint name="shoulder_pan_joint" class="large" range="-6.28319 6.28319"/>
        <geom class="visual" size="0.0605 0.0025" pos="0 0 -0.0635" quat="0 1 0 0" type="cylinder" material="black"/>
        <geom class="visual" size="0.06 0.06" pos="0 0 -0.001" quat="0 1 0 0" type="cylinder" material="grey"/>
        <geom class="visual" size="0.059 0.008" pos="0 0 0.067" quat="0 1 0 0" type="cylinder" material="cap"/>
        <geom class="collision" size="0.06 0.0345" pos="0 0 0.0045" quat="0 1 0 0" type="capsule" conaffinity="0"/>
        <geom class="visual" size="0.058 0.036" pos="0 -0.036 0" quat="0.707107 -0.707107 0 0" type="cylinder" material="grey"/>
        <body name="upper_arm_link" quat="0.707107 0.707107 0 0" gravcomp="1">
          <inertial pos="-0.2125 0 0.11336" mass="8.058" diaginertia="0.0150589 0.333881 0.332472"/>
          <joint name="shoulder_lift_joint" class="large" range="-6.28319 6.28319"/>
          <geom class="visual" size="0.0605 0.0025" pos="0 0 0.0745" quat="0 1 0 0" type="cylinder" material="black"/>
          <geom class="visual" size="0.06 0.0595" pos="0 0 0.1365" quat="0 1 0 0" type="cylinder" material="grey"/>
          <geom class="visual" size="0.059 0.008" pos="0 0 0.204" quat="0 1 0 0" type="cylinder" material="cap"/>
          <geom class="collision" size="0.06 0.034" pos="0 0 0.142" quat="0 1 0 0" type="capsule" conaffinity="0"/>
          <geom class="visual" size="0.05 0.0425" pos="-0.0425 0 0.138" quat="0.707107 0 0.707107 0" type="cylinder" material="grey"/>
          <geom class="visual" size="0.044 0.1275" pos="-0.2125 0 0.138" quat="0.707107 0 0.707107 0" type="cylinder" material="aluminium"/>
          <geom class="visual" size="0.05 0.0425" pos="-0.3825 0 0.138" quat="0.707107 0 0.707107 0" type="cylinder" material="grey"/>
          <geom class="visual" size="0.0605 0.0025" pos="-0.425 0 0.0725" quat="0 1 0 0" type="cylinder" material="black"/>
          <geom class="visual" size="0.06 0.0605" pos="-0.425 0 0.1355" quat="0 1 0 0" type="cylinder" material="grey"/>
          <geom class="visual" size="0.059 0.008" pos="-0.425 0 0.204" quat="0 1 0 0" type="cylinder" material="cap"/>
          <geom class="collision" size="0.06 0.035" pos="-0.425 0 0.141" quat="0 1 0 0" type="capsule" conaffinity="0"/>
          <geom class="collision" size="0.05 0.2125" pos="-0.2125 0 0.138" quat="0.707107 0 0.707107 0" type="capsule" conaffinity="0"/>
          <body name="forearm_link" pos="-0.425 0 0" gravcomp="1">
            <inertial pos="-0.2422 0 0.0265" mass="2.846" diaginertia="0.00399632 0.0787925 0.0784851"/>
            <joint name="elbow_joint" class="large" range="-3.14159 3.14159"/>
            <geom class="visual" size="0.057 0.0315" pos="0 0 0.0385" quat="0 1 0 0" type="cylinder" material="grey"/>
            <geom class="visual" size="0.057 0.057 0.045" pos="0 0 0.007" type="ellipsoid" material="grey"/>
            <geom class="visual" size="0.042 0.0375" pos="-0.0375 0 0.007" quat="0.707107 0 0.707107 0" type="cylinder" material="grey"/>
            <geom class="visual" size="0.037 0.13" pos="-0.205 0 0.007" quat="0.707107 0 0.707107 0" type="cylinder" material="aluminium"/>
            <geom class="visual" size="0.0385 0.0286" pos="-0.3636 0 0.007" quat="0.707107 0 0.707107 0" type="cylinder" material="grey"/>
            <geom class="visual" size="0.0405 0.0025" pos="-0.3922 0 0.0725" type="cylinder" material="black"/>
            <geom class="visual" size="0.04 0.053" pos="-0.3922 0 0.017" type="cylinder" material="grey"/>
            <geom class="visual" size="0.039 0.008" pos="-0.3922 0 -0.044" type="cylinder" material="cap"/>
            <geom class="collision" size="0.04 0.0395" pos="-0.3922 0 0.0115" type="capsule" conaffinity="0"/>
            <geom class="collision" size="0.042 0.1961" pos="-0.1961 0 0.007" quat="0.707107 0 0.707107 0" type="capsule" conaffinity="0"/>
            <body name="wrist_1_link" pos="-0.3922 0 0.1333" gravcomp="1">
              <inertial pos="0 -0.01634 -0.0018" mass="1.37" diaginertia="0.00165491 0.00126279 0.00135962"/>
              <joint name="wrist_1_joint" class="small" range="-6.28319 6.28319"/>
              <geom class="visual" size="0.039 0.0295" pos="0 0 -0.0295" quat="0 1 0 0" type="cylinder" material="grey"/>
              <body name="wrist_2_link" pos="0 -0.0997 0" quat="0.707107 0.707107 0 0" gravcomp="1">
                <inertial pos="0 0.01634 -0.0018" mass="1.3" diaginertia="0.00135617 0.00096614 0.00127827"/>
                <joint name="wrist_2_joint" class="small" range="-6.28319 6.28319"/>
                <geom class="visual" size="0.039 0.0235" pos="0 0 -0.0235" quat="0 1 0 0" type="cylinder" material="grey"/>
                <body name="wrist_3_link" pos="0 0.0996 0" quat="0.707107 -0.707107 0 0" gravcomp="1">
                  <inertial pos="0 0 -0.001159" mass="0.365" diaginertia="0.00018694 0.00018908 0.00025756"/>
                  <joint name="wrist_3_joint" class="small" range="-6.28319 6.28319"/>
                  <geom class="visual" size="0.0385 0.0195" pos="0 0 -0.0275" quat="0 1 0 0" type="cylinder" material="aluminium"/>
                  <geom class="visual" size="0.0315 0.004" pos="0 0 -0.004" quat="0 1 0 0" type="cylinder" material="steel"/>
                  <geom class="collision" size="0.0385 0.005" pos="0 0 -0.015" quat="0 1 0 0" type="capsule" conaffinity="0"/>
                  <site name="attachment_site" size="0.001" group="4"/>
                  <body name="tool0" gravcomp="1">
                    <inertial pos="0 0 0.063" mass="1" diaginertia="0.0018 0.0017 0.0006"/>
                    <geom class="tool/visual" size="0.0375 0.0085" pos="0 0 0.0085" quat="0 1 0 0" type="cylinder" rgba="0.3 0.31 0.33 1"/>
                    <geom class="tool/visual" size="0.0365 0.002" pos="0 0 0.019" quat="0 1 0 0" type="cylinder" rgba="0.1 0.3 0.78 1"/>
                    <geom class="tool/visual" size="0.0375 0.0355" pos="0 0 0.0565" quat="0 1 0 0" type="cylinder" rgba="0.09 0.09 0.1 1"/>
                    <geom class="tool/visual" size="0.016 0.0375 0.012" pos="0 0 0.102" rgba="0.09 0.09 0.1 1"/>
                    <geom name="gripper/body" class="tool/solid" size="0.0375 0.0375 0.057" pos="0 0 0.057" group="3"/>
                    <geom class="tool/visual" size="0.011 0.008 0.006" pos="0 0.01375 0.12" rgba="0.3 0.31 0.33 1"/>
                    <geom name="gripper/left_finger" class="tool/solid" size="0.005 0.003 0.03" pos="0 0.00775 0.144" rgba="0.8 0.82 0.85 1"/>
                    <geom class="tool/visual" size="0.011 0.008 0.006" pos="0 -0.01375 0.12" rgba="0.3 0.31 0.33 1"/>
                    <geom name="gripper/right_finger" class="tool/solid" size="0.005 0.003 0.03" pos="0 -0.00775 0.144" rgba="0.8 0.82 0.85 1"/>
                    <site name="tool0" class="tool/site"/>
                    <camera name="wrist" quat="0.111057 0.698331 0.698331 0.111057" pos="0.052 0 0.09" fovy="58"/>
                    <body name="plug" pos="0.000484779 -0.000583748 0.198892" quat="0.99998 -0.00192869 0.00447759 -0.00406032" gravcomp="1">
                      <joint name="plug/slip_x" type="slide" solreflimit="0.008" solimplimit="0.99 0.999 0.0002" stiffness="100000" range="-0.006 0.006" armature="0.3" damping="300" axis="1 0 0"/>
                      <joint name="plug/slip_z" type="slide" solreflimit="0.008" solimplimit="0.99 0.999 0.0002" stiffness="100000" range="-0.006 0.006" armature="0.3" damping="300"/>
                      <joint name="plug/slip_turn" solreflimit="0.008" solimplimit="0.99 0.999 0.0002" stiffness="40" range="-0.4 0.4" armature="0.0003" damping="0.15" pos="0 0 -0.035" axis="0 1 0"/>
                      <geom name="plug/tip" class="tool/solid" quat="1 0 0 0" type="mesh" rgba="0.93 0.95 0.98 1" mesh="tool/plug"/>
                      <geom name="plug/body" class="tool/solid" size="0.0065 0.00475 0.015" pos="0 0 -0.031" rgba="0.85 0.7 0.1 1" mass="0.008"/>
                      <geom class="tool/visual" size="0.003 0.00592663" pos="0.00275 0 -0.05125" quat="0.971038 0 -0.238923 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
                      <geom class="tool/visual" size="0.0025 0.00843356" pos="0.01375 0 -0.05825" quat="0.777015 0 -0.629482 0" type="capsule" rgba="0.85 0.7 0.1 1"/>
                      <site name="plug_tip" class="tool/site"/>
                      <site name="cable/plug" class="tool/site" pos="0.022 0 -0.06" quat="0.707107 0 0.707107 0"/>
                    </body>
                  </body>
                </body>
                <frame quat="0.707107 0.707107 0 0">
                  <geom class="visual" size="0.0405 0.0025" pos="0 0 -0.0505" quat="0 1 0 0" type="cylinder" material="black"/>
                  <geom class="visual" size="0.04 0.045" pos="0 0 -0.003" quat="0 1 0 0" type="cylinder" material="grey"/>
                  <geom class="visual" size="0.039 0.008" pos="0 0 0.05" quat="0 1 0 0" type="cylinder" material="cap"/>
                  <geom class="collision" size="0.04 0.0315" pos="0 0 0.0025" quat="0 1 0 0" type="capsule" conaffinity="0"/>
                </frame>
              </body>
              <frame quat="0.707107 -0.707107 0 0">
                <geom class="visual" size="0.0405 0.0025" pos="0 0 -0.0505" quat="0 1 0 0" type="cylinder" material="black"/>
                <geom class="visual" size="0.04 0.045" pos="0 0 -0.003" quat="0 1 0 0" type="cylinder" material="grey"/>
                <geom class="visual" size="0.039 0.008" pos="0 0 0.05" quat="0 1 0 0" type="cylinder" material="cap"/>
                <geom class="collision" size="0.04 0.0315" pos="0 0 0.0025" quat="0 1 0 0" type="capsule" conaffinity="0"/>
              </frame>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <tendon>
    <spatial name="cable" width="0.0022" rgba="0.85 0.7 0.1 1" springlength="0.371462">
      <site site="cable/plug"/>
      <site site="cable/anchor"/>
    </spatial>
  </tendon>

  <actuator>
    <general name="shoulder_pan_joint_motor" class="large" joint="shoulder_pan_joint" ctrlrange="-6.28319 6.28319"/>
    <general name="shoulder_lift_joint_motor" class="large" joint="shoulder_lift_joint" ctrlrange="-6.28319 6.28319"/>
    <general name="elbow_joint_motor" class="large" joint="elbow_joint" ctrlrange="-3.14159 3.14159"/>
    <general name="wrist_1_joint_motor" class="small" joint="wrist_1_joint" ctrlrange="-6.28319 6.28319"/>
    <general name="wrist_2_joint_motor" class="small" joint="wrist_2_joint" ctrlrange="-6.28319 6.28319"/>
    <general name="wrist_3_joint_motor" class="small" joint="wrist_3_joint" ctrlrange="-6.28319 6.28319"/>
  </actuator>

  <sensor>
    <force site="tool0" name="wrist_force"/>
    <torque site="tool0" name="wrist_torque"/>
  </sensor>
</mujoco>
