<?xml version="1.0" encoding="UTF-8"?>
{% macro render_field(label, entry) %}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}
{# QTI holds HTML as escaped text. #}
{% macro render_material(markdown) %}
<material><mattext texttype="text/html">{{ render_html(markdown) }}</mattext></material>
{%- endmacro %}
{% macro render_feedback(feedback_id, markdown) %}
<itemfeedback ident="{{ feedback_id }}"><flow_mat>{{ render_material(markdown) }}</flow_mat></itemfeedback>
{%- endmacro %}
{% macro render_feedback_condition(feedback_id, option_id=none) %}
<respcondition continue="Yes">
      <conditionvar>{% if option_id %}<varequal respident="response1">{{ option_id }}</varequal>{% else %}<other/>{% endif %}</conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="{{ feedback_id }}"/>
    </respcondition>
{%- endmacro %}
{% macro render_item(problem, item_id, title) %}
{# Canvas finds "general_fb" and "general_incorrect_fb" by name. #}
{% set option_mistakes = problem.mistakes if problem.options else [] %}
{% set has_number_mistakes = problem.mistakes and not problem.options %}
<item ident="{{ item_id }}" title="{{ title }}">
  <itemmetadata>
    <qtimetadata>
      {{ render_field("question_type", "multiple_choice_question" if problem.options else "numerical_question") }}
      {{ render_field("points_possible", 1) }}
    </qtimetadata>
  </itemmetadata>
  <presentation>
    {{ render_material(format_prompt(problem)) }}
    {% if problem.options %}
    <response_lid ident="response1" rcardinality="Single">
      <render_choice>
        {% for letter, option in problem.options.items() %}
        <response_label ident="{{ item_id }}_{{ letter }}">{{ render_material(option) }}</response_label>
        {% endfor %}
      </render_choice>
    </response_lid>
    {% else %}
    <response_str ident="response1" rcardinality="Single">
      <render_fib fibtype="Decimal"><response_label ident="answer1"/></render_fib>
    </response_str>
    {% endif %}
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    {{ render_feedback_condition("general_fb") }}
    {% for mistake in option_mistakes %}
    {{ render_feedback_condition(item_id ~ "_" ~ mistake.answer ~ "_fb", item_id ~ "_" ~ mistake.answer) }}
    {% endfor %}
    <respcondition continue="No">
      <conditionvar>
        {% if problem.options %}
        <varequal respident="response1">{{ item_id }}_{{ problem.answer }}</varequal>
        {% else %}
        {% set interval = compute_interval(problem, problem.answer) %}
        <or>
          <varequal respident="response1">{{ "{:f}".format(interval.value) }}</varequal>
          <and>
            <vargte respident="response1">{{ "{:f}".format(interval.value - interval.tolerance) }}</vargte>
            <varlte respident="response1">{{ "{:f}".format(interval.value + interval.tolerance) }}</varlte>
          </and>
        </or>
        {% endif %}
      </conditionvar>
      <setvar action="Set" varname="SCORE">100</setvar>
    </respcondition>
    {% if has_number_mistakes %}
    {{ render_feedback_condition("general_incorrect_fb") }}
    {% endif %}
  </resprocessing>
  {{ render_feedback("general_fb", problem.explanation) }}
  {% if has_number_mistakes %}
  {{ render_feedback("general_incorrect_fb", format_mistakes(problem)) }}
  {% endif %}
  {% for mistake in option_mistakes %}
  {{ render_feedback(item_id ~ "_" ~ mistake.answer ~ "_fb", mistake.message) }}
  {% endfor %}
</item>
{%- endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
  <assessment ident="{{ identifier }}" title="{{ quiz.title }}">
    <qtimetadata>{{ render_field("cc_maxattempts", 1) }}</qtimetadata>
    <section ident="root_section">
      {% for question in quiz.questions %}
      {% set group_id = identifier ~ "_" ~ loop.index %}
      <section ident="{{ group_id }}" title="{{ question.title }}">
        <selection_ordering>
          <selection>
            <selection_number>1</selection_number>
            <selection_extension><points_per_item>1</points_per_item></selection_extension>
          </selection>
        </selection_ordering>
        {% for problem in question.variants %}
{{ render_item(problem, group_id ~ "_" ~ loop.index, "%s, variant %02d" % (question.title, loop.index)) }}
        {% endfor %}
      </section>
      {% endfor %}
    </section>
  </assessment>
</questestinterop>
