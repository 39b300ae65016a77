<?xml version="1.0" encoding="UTF-8"?>
<!-- Properties choose the tests and their JUnit. -->
<project name="matrix" xmlns:gzoltar="antlib:com.gzoltar.ant">
  <taskdef uri="antlib:com.gzoltar.ant" resource="antlib.xml" classpath="${gzoltar-ant.jar}"/>

  <path id="tests">
    <pathelement path="build/classes:build/classes-test"/>
    <fileset dir="${libraries}" includes="junit-${framework.version}.jar hamcrest-core-*.jar"/>
    <fileset dir="${ant.home}/lib" includes="ant*.jar"/>
  </path>

  <presetdef name="tests">
    <junit fork="yes" includeantruntime="no" failureproperty="failed">
      <classpath refid="tests"/>
      <formatter type="xml"/>
      <test name="sums.SumsTest" todir="build/results"/>
    </junit>
  </presetdef>

  <target name="compile">
    <delete dir="build"/>
    <mkdir dir="build/classes"/>
    <mkdir dir="build/classes-test"/>
    <mkdir dir="build/results"/>
    <javac srcdir="src" destdir="build/classes" debug="yes" includeantruntime="no"/>
    <javac srcdir="${dialect}" destdir="build/classes-test" classpathref="tests" debug="yes"
        includeantruntime="no"/>
  </target>

  <target name="plain" depends="compile">
    <tests/>
    <fail if="failed"/>
  </target>

  <target name="record" depends="compile">
    <gzoltar:coverage buildLocation="build/classes">
      <tests/>
    </gzoltar:coverage>
    <gzoltar:fl-report buildLocation="build/classes" outputDirectory="build/fault-localization-reports"/>
  </target>

  <target name="reuse" depends="compile">
    <gzoltar:srrta buildLocation="build/classes">
      <tests/>
    </gzoltar:srrta>
    <fail if="failed"/>
  </target>
</project>
