{% macro average_names() %}
    {{ return(['macro', 'micro', 'weighted', 'samples', 'business', 'hierarchical', 'dynamic', 'explainable']) }}
{% endmacro %}

{# The averages of this build that are made from classes. #}
{% macro class_averages() %}
    {% set names = ['macro', 'micro', 'weighted'] %}
    {% for name in ['business', 'dynamic', 'explainable', 'level'] if holds(name) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# Long tables know an average by a number, which joins and groups faster than its name. #}
{% macro average_number(name) -%}
    {{ ['macro', 'micro', 'weighted', 'business', 'dynamic', 'explainable', 'level'].index(name) }}
{%- endmacro %}

{# Pick from the columns that a wide table has for each average, such as macro_weight. #}
{% macro by_average(averages, number, pattern) -%}
    case {{ number }}
        {% for average in averages %}when {{ average_number(average) }} then {{ pattern.replace('*', average) }}
        {% endfor %}
    end
{%- endmacro %}

{% macro total_names() %}
    {{ return([
        'weight', 'weight_squared', 'exact_weight',
        'precision_sum', 'precision_weight', 'recall_sum', 'recall_weight', 'f1_sum', 'f1_weight',
        'f1_moment_0', 'f1_moment_1', 'f1_moment_2', 'hits_squared', 'hits_by_errors', 'errors_squared',
    ]) }}
{% endmacro %}
