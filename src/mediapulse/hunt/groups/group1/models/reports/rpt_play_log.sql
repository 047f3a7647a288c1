with play_log as (

    select * from {{ ref('play_log') }}

)

select
    device_type,
    count(*) as plays
from play_log
group by device_type
