with reasons as (

    select * from {{ ref('exit_reasons') }}

)

select
    reason,
    sum(answers) as answers,
    coalesce(sum(answers) filter (where next_service = 'none'), 0) as staying_away
from reasons
group by reason
