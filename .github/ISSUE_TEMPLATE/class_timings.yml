name: Timings from a class
description: Report how long lessons and exercises really took.
title: "Timings: lessons "
body:
  - type: markdown
    attributes:
      value: >-
        The minutes in the lessons are computed by a formula. Your measurements help to correct it.
        One lesson is enough. This report is public, so include no student's name or work.
  - type: input
    id: version
    attributes:
      label: Course version
      description: The output of `git rev-parse --short HEAD`, or the date of your download.
    validations:
      required: true
  - type: textarea
    id: students
    attributes:
      label: Students
      description: How many were there? How much Python and mathematics did they know? Is English their first language?
    validations:
      required: true
  - type: textarea
    id: minutes
    attributes:
      label: Minutes
      description: >-
        Write one row for each lesson's core, and one for its exercises.
        The setting is, for example, "alone at home" or "in pairs, after a lecture".
      value: |
        | Lesson | Core or exercises | Setting | Minutes until half had finished | Minutes until nearly all had finished |
        |---|---|---|---|---|
        |  |  |  |  |  |
    validations:
      required: true
  - type: dropdown
    id: method
    attributes:
      label: How were the minutes measured?
      options:
        - Timed in class
        - Reported by the students
        - Estimated afterwards
    validations:
      required: true
  - type: textarea
    id: difficulties
    attributes:
      label: Where did students need help?
      description: Name the section, turn or exercise, such as 09.T2. Quote any feedback from `check` that was wrong or unclear.
