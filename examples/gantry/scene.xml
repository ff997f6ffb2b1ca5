<!-- A second scene: a gantry with a three-axis wrist puts a square peg into a block.
     It has no wrist sensor, cable or further port, and its own names, which suite.yaml gives. -->
<mujoco model="gantry">
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic"/>

  <default>
    <!-- Softer contacts would be stiffened when the scene is run. -->
    <geom type="box" solref="0.004 1" solimp="0.99 0.999 0.0005" friction="0.4" rgba="0.7 0.72 0.75 1"/>
    <site size="0.001"/>
    <default class="slide">
      <joint type="slide" range="-0.2 0.2" armature="1"/>
      <position kp="20000" kv="800" inheritrange="1"/>
    </default>
    <default class="turn">
      <joint range="-1 1" armature="0.01"/>
      <position kp="200" kv="8" inheritrange="1"/>
    </default>
  </default>

  <worldbody>
    <light pos="0.3 -0.3 1" dir="-0.3 0.3 -1"/>
    <geom name="table" size="0.2 0.2 0.01" pos="0 0 -0.01" rgba="0.8 0.78 0.73 1"/>

    <!-- A hole of 11 x 11 x 20 mm, from four walls and a floor. Each site's z points into it. -->
    <body name="block" pos="0.05 0.03 0">
      <geom size="0.005 0.0155 0.015" pos="0.0105 0 0.015"/>
      <geom size="0.005 0.0155 0.015" pos="-0.0105 0 0.015"/>
      <geom size="0.0155 0.005 0.015" pos="0 0.0105 0.015"/>
      <geom size="0.0155 0.005 0.015" pos="0 -0.0105 0.015"/>
      <geom size="0.01 0.01 0.005" pos="0 0 0.005"/>
      <site name="hole_top" pos="0 0 0.03" quat="0 1 0 0"/>
      <site name="hole_end" pos="0 0 0.01" quat="0 1 0 0"/>
    </body>

    <body name="carriage" pos="0 0 0.2" gravcomp="1">
      <joint name="x" class="slide" axis="1 0 0"/>
      <joint name="y" class="slide" axis="0 1 0"/>
      <joint name="z" class="slide" axis="0 0 1"/>
      <geom size="0.025 0.025 0.02" pos="0 0 0.02" rgba="0.3 0.31 0.33 1"/>
      <body name="peg" gravcomp="1">
        <joint name="roll" class="turn" axis="1 0 0"/>
        <joint name="pitch" class="turn" axis="0 1 0"/>
        <joint name="yaw" class="turn" axis="0 0 1"/>
        <geom size="0.005 0.005 0.03" pos="0 0 -0.03" rgba="0.1 0.3 0.78 1"/>
        <site name="peg_tip" pos="0 0 -0.06" quat="0 1 0 0"/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position class="slide" joint="x"/>
    <position class="slide" joint="y"/>
    <position class="slide" joint="z"/>
    <position class="turn" joint="roll"/>
    <position class="turn" joint="pitch"/>
    <position class="turn" joint="yaw"/>
  </actuator>
</mujoco>
