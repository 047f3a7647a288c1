with surveys as (

    select * from {{ ref('stg_helpdesk__exit_surveys') }}

)

select
    reason,
    next_service,
    count(*) as answers
from surveys
group by reason, next_service
